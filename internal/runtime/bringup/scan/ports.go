package scan

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/hal/can"
)

// Port is a place to look.
type Port struct {
	// Path is a device's, or the name of a CAN interface.
	Path string
	// CAN marks an interface, and FD one that is set up for FD frames.
	CAN, FD bool
	// Line is the port's name in a folder of links, or "". Pty marks what may be a line of `trot sim`.
	Line string
	Pty  bool
}

// FindPorts lists the USB serial adapters and CAN interfaces of the file system that has /dev and /sys.
// A board's own UARTs are left out, since they may be its console or its Bluetooth.
func FindPorts(root fs.FS) (ports []Port) {
	glob := func(pattern string) []string {
		names, _ := fs.Glob(root, pattern) // the patterns are sound
		return names
	}
	for _, kind := range glob("sys/class/net/*/type") {
		if p, ok := canInterface(root, path.Base(path.Dir(kind))); ok {
			ports = append(ports, p)
		}
	}
	// A name in by-id stays the same from one boot to the next.
	stableName := map[string]string{}
	for _, link := range glob("dev/serial/by-id/*") {
		if device, err := fs.ReadLink(root, link); err == nil {
			stableName[path.Base(device)] = link
		}
	}
	for _, device := range slices.Concat(glob("dev/ttyUSB*"), glob("dev/ttyACM*")) {
		if link, ok := stableName[path.Base(device)]; ok {
			device = link
		}
		ports = append(ports, Port{Path: "/" + device})
	}
	return ports
}

func canInterface(root fs.FS, name string) (_ Port, ok bool) {
	const canType, fdMTU = "280", "72" // Linux's ARPHRD_CAN and CANFD_MTU
	setting := func(file string) string {
		text, _ := fs.ReadFile(root, path.Join("sys/class/net", name, file)) // it is then no such interface
		return strings.TrimSpace(string(text))
	}
	return Port{Path: name, CAN: true, FD: setting("mtu") == fdMTU}, setting("type") == canType
}

// NamedPorts takes CAN interfaces, devices, and folders of links such as `trot sim` makes. root is as for FindPorts.
func NamedPorts(root fs.FS, names []string) (ports []Port, _ error) {
	var devices []string
	add := func(name, line string) error {
		device, err := filepath.EvalSymlinks(name)
		if err != nil || name == "" {
			return fmt.Errorf("%q is no CAN interface, serial port or folder of links; "+
				"see `ip link show type can` and /dev/serial/by-id", name)
		}
		if !slices.Contains(devices, device) {
			devices = append(devices, device)
			ports = append(ports, Port{Path: name, Line: line, Pty: filepath.Dir(device) == "/dev/pts"})
		}
		return nil
	}

	for _, name := range names {
		if p, ok := canInterface(root, name); ok && can.ValidName(name) {
			if !slices.Contains(ports, p) {
				ports = append(ports, p)
			}
			continue
		}
		entries, err := os.ReadDir(name)
		if err != nil {
			if err := add(name, ""); err != nil {
				return nil, err
			}
			continue
		}
		before := len(devices)
		for _, e := range entries {
			// A simulator's feeds stand in for chips and pins, which have no port.
			if e.Type() == fs.ModeSymlink && filepath.Ext(e.Name()) != ".sim" {
				_ = add(filepath.Join(name, e.Name()), e.Name()) // a dead link leads to nothing that could be scanned
			}
		}
		if len(devices) == before && !slices.ContainsFunc(ports, func(p Port) bool { return within(p, name) }) {
			return nil, fmt.Errorf("the folder %q holds no link to a port", name)
		}
	}
	return ports, nil
}

func within(p Port, folder string) bool { return filepath.Dir(p.Path) == filepath.Clean(folder) }
