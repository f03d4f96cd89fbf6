package policy

// Doubt is something about a policy that nobody has settled. It changes nothing that the policy computes:
// `trot check` and every run on hardware repeat it, until the user deletes it from policy.yaml.
type Doubt struct {
	// Guessed, if set, is the key in policy.yaml of a value that no file stated, such as "gains.kp".
	Guessed string `json:"guessed,omitempty"`
	Message string `json:"message,omitempty"`
}

// String is the doubt as a sentence.
func (d Doubt) String() string {
	if d.Guessed == "" {
		return d.Message
	}
	guessed := "`" + d.Guessed + "` is a guess"
	if d.Message == "" {
		return guessed
	}
	return guessed + ": " + d.Message
}
