package main

func init() { register[checkCmd]("check", "Find what can be known to be wrong before a motor moves.") }

type checkCmd struct {
	Path   string `arg:"" name:"model" help:"An ONNX file."`
	Golden string `placeholder:"FILE.npz" help:"Compare the outputs with those of these cases."`
	modelFlags
}

func (c *checkCmd) Run(con *console) error {
	return c.checkModel(con)
}
