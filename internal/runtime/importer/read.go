package importer

import "errors"

func (d *draft) read() error {
	if d.Preset != "" {
		return d.readPreset()
	}
	return errors.New("name the training framework with --preset: " + list(Presets()))
}
