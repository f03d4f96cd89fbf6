package importer

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/atomicfile"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/config"
)

// install builds the folder aside, loads it, and only then puts it in place.
func (d *draft) install(text string) error {
	exists, err := d.checkDir()
	if err != nil {
		return err
	}
	dir := filepath.Clean(d.Dir)
	near := nearestExisting(dir) // on the same file system, so that renaming works
	aside := filepath.Join(near, ".trot-import-"+rand.Text()[:8])
	discard, err := atomicfile.Begin(aside, func() error { return os.Mkdir(aside, 0o777) })
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", near, errors.Unwrap(err))
	}
	defer discard()
	if err := d.build(aside, text); err != nil {
		return err
	}
	// A signal waits for this, or it could leave a folder with half of each policy.
	return atomicfile.Step(func() error {
		if exists {
			return swap(aside, dir)
		}
		if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
			return err
		}
		return os.Rename(aside, dir)
	})
}

// nearestExisting is dir, or else the nearest folder above it that exists.
func nearestExisting(dir string) string {
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(dir); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// checkDir refuses a folder in which the import would destroy something.
func (d *draft) checkDir() (exists bool, err error) {
	entries, err := os.ReadDir(d.Dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("cannot write a policy to %s: %w; choose another folder", d.Dir, errors.Unwrap(err))
	case len(entries) == 0:
		return true, nil
	}
	sources := slices.Concat(d.Sources, d.used)
	for _, c := range d.copies {
		sources = append(sources, c.from)
	}
	if i := slices.IndexFunc(sources, func(source string) bool { return inside(source, d.Dir) }); i >= 0 {
		return true, fmt.Errorf("%s holds the source %s; choose a new folder for the policy", d.Dir, sources[i])
	}
	if info, err := os.Stat(filepath.Join(d.Dir, config.PolicyFile)); err != nil || info.IsDir() {
		return true, fmt.Errorf("%s is not empty, and not a policy folder; choose a new folder", d.Dir)
	}
	if !d.Force {
		return true, fmt.Errorf("%s holds a policy already; choose another folder, or pass --force to replace it",
			d.Dir)
	}
	return true, nil
}

// inside reports whether file is dir or lies below it, through whatever links.
func inside(file, dir string) bool {
	file, _ = filepath.Abs(file)
	if target, err := filepath.EvalSymlinks(file); err == nil && target != file && inside(target, dir) {
		return true
	}
	for ; !sameFile(file, dir); file = filepath.Dir(file) {
		if file == filepath.Dir(file) {
			return false
		}
	}
	return true
}

func (d *draft) build(dir, text string) error {
	for _, c := range d.copies {
		if err := c.write(filepath.Join(dir, filepath.FromSlash(c.to))); err != nil {
			return err
		}
	}
	err := atomicfile.Write(filepath.Join(dir, config.PolicyFile), false, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
	if err != nil {
		return err
	}
	p, err := config.LoadPolicy(dir)
	if err != nil {
		return d.explain(dir, err)
	}
	if d.Float16 {
		p, err = d.roundWeights(dir, p)
		if err != nil {
			return err
		}
	}
	warnings, err := preflight.Start(p)
	d.warnings = append(d.warnings, warnings...)
	if err != nil {
		d.warnf("`trot run` will refuse this folder: %v", err)
	}
	return nil
}

// explain restates a failure to load without the lines of a policy.yaml that the user will never see.
func (d *draft) explain(dir string, err error) error {
	var mistake *policy.Error
	_, direct := policy.New(d.spec, os.DirFS(dir))
	if !errors.As(direct, &mistake) {
		return fmt.Errorf("%s: %s", d.source, strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), ""))
	}
	if !strings.Contains(mistake.Error(), " takes ") {
		return fmt.Errorf("%s: %w", d.source, mistake)
	}
	err = fmt.Errorf("%s does not fit the model: %w", d.source, mistake.Err)
	if d.widthAdvice != "" {
		err = fmt.Errorf("%w\n  %s", err, d.widthAdvice)
	}
	return err
}

func (c fileCopy) write(to string) error {
	var from io.Reader = bytes.NewReader(c.converted)
	if c.converted == nil {
		f, err := os.Open(c.from)
		if err != nil {
			return err
		}
		defer f.Close()
		from = f
	}
	if err := atomicfile.Step(func() error { return os.MkdirAll(filepath.Dir(to), 0o777) }); err != nil {
		return err
	}
	return atomicfile.Write(to, false, func(w io.Writer) error {
		_, err := io.Copy(w, from)
		return err
	})
}

// swap moves a policy into a folder that exists, and leaves there what is no part of either policy.
// policy.yaml goes first and comes last, so that it never stands beside the wrong model.
func swap(fresh, dir string) error {
	incoming, err := filesIn(fresh)
	if err != nil {
		return err
	}
	outgoing := slices.Concat([]string{config.PolicyFile}, incoming)
	if old, err := config.LoadPolicy(filepath.Join(dir, config.PolicyFile)); err == nil {
		_, models := old.Files()
		outgoing = append(outgoing, models...)
		for _, n := range old.Spec().Networks {
			outgoing = append(outgoing, n.Golden)
		}
	}

	replaced := fresh + "-replaced"
	var done [][2]string
	move := func(from, to string) {
		if err == nil {
			err = os.MkdirAll(filepath.Dir(to), 0o777)
		}
		if err == nil {
			err = os.Rename(from, to)
		}
		if err == nil {
			done = append(done, [2]string{from, to})
		}
	}
	for _, name := range outgoing {
		if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			move(filepath.Join(dir, name), filepath.Join(replaced, name))
		}
	}
	for _, name := range append(incoming, config.PolicyFile) {
		move(filepath.Join(fresh, name), filepath.Join(dir, name))
	}
	if err != nil {
		for _, m := range slices.Backward(done) {
			if undo := os.Rename(m[1], m[0]); undo != nil {
				return fmt.Errorf("%w; the old policy's files are in %s", err, replaced)
			}
		}
	}
	return errors.Join(err, os.RemoveAll(replaced))
}

// filesIn lists all but policy.yaml.
func filesIn(dir string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && name != config.PolicyFile {
			names = append(names, name)
		}
		return err
	})
	return names, err
}
