// Package importer makes a policy folder from what a training framework leaves behind. It never guesses
// in silence. What a source lacks comes from Options, or is assumed and then either confirmed by a trial walk or
// marked in policy.yaml. A term that it does not know is refused.
//
// An import fills in a draft (draft.go), in these steps:
//
//  1. find.go and search.go gather the models and configs around the sources.
//  2. read.go parses the configs, and table.go says which format each has. choose_config.go picks the one that
//     describes the policy. choose.go picks the model, which convert.go makes into ONNX if it is TorchScript.
//  3. That format's reader fills in the spec, and notes where each value came from. Most formats have a file of their
//     own, such as deploy.go or rlsar.go. preset.go stands in for a framework that leaves no config.
//     deploy_compare.go and metadata_compare.go keep a doubt wherever two of a run's files disagree.
//  4. wire.go connects the observations, the networks and the action, and copies.go lists the files to copy.
//  5. Where the reader had to assume something, assume.go reads the source again with each alternative, and lets trial
//     walks choose. With --guess, guess.go hands what is still open to package guess.
//  6. write.go spells policy.yaml. install.go builds the folder aside, loads it, and only then puts it in place.
//
// The first mistake in a YAML file sticks to it, and later reads give harmless values. So a reader seldom checks
// for errors as it goes: read.go collects them at the end.
package importer
