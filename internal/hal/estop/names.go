package estop

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"periph.io/x/host/v3/bcm283x"
)

// chip is a GPIO chip as the kernel describes it.
type chip struct {
	path, name, label string
	// lines has each line's name, which may be empty.
	lines []string
}

// place is a line of the chip at a path.
type place struct {
	path   string
	offset int
}

// findPin takes a board's name for a pin before the kernel's. Where chips share a name, the processor's own wins.
// Where lines share one, as they do a function such as SPI0_MOSI, the lowest wins.
func findPin(chips []chip, name string) (place, bool) {
	rank := func(c chip) int {
		if strings.HasPrefix(c.label, "pinctrl-") {
			return 0
		}
		return 1
	}
	chips = slices.SortedStableFunc(slices.Values(chips), func(a, b chip) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(a.label, b.label))
	})
	for _, names := range []func(chip, int) []string{piNames, allwinnerNames, kernelNames} {
		for _, c := range chips {
			for offset := range c.lines {
				if slices.Contains(names(c, offset), name) {
					return place{c.path, offset}, true
				}
			}
		}
	}
	return place{}, false
}

func kernelNames(c chip, offset int) []string {
	names := []string{fmt.Sprintf("%s:%d", c.name, offset)}
	// Device trees give these to a line that has no name.
	if own := c.lines[offset]; own != "" && own != "-" && own != "_" {
		names = append(names, own, c.name+"-"+own)
	}
	return names
}

// piHeaders give, by a GPIO's number, its place on each connector: the 40 pins, the first model's
// extra 8, and the edge of the first compute modules. 0 is no place.
var piHeaders = map[string][]int{
	"P1": {27, 28, 3, 5, 7, 29, 31, 26, 24, 21, 19, 23, 32, 33, 8, 10, 36, 11, 12, 35, 38, 40, 15, 16, 18, 22, 37, 13},
	"P5": {28: 3, 4, 5, 6},
	"SO": {
		3, 5, 9, 11, 15, 17, 21, 23, 27, 29, 33, 35, 45, 47, 51, 53, 57, 59, 63, 65, 69, 71, 75, 77, 81, 83, 87, 89,
		28, 30, 34, 36, 46, 48, 52, 54, 58, 60, 64, 66, 70, 72, 76, 78, 82, 84,
	},
}

// piPins know the other functions of the 40-pin header's GPIOs, such as SPI0_MOSI.
var piPins = []*bcm283x.Pin{
	bcm283x.GPIO0, bcm283x.GPIO1, bcm283x.GPIO2, bcm283x.GPIO3, bcm283x.GPIO4, bcm283x.GPIO5, bcm283x.GPIO6,
	bcm283x.GPIO7, bcm283x.GPIO8, bcm283x.GPIO9, bcm283x.GPIO10, bcm283x.GPIO11, bcm283x.GPIO12, bcm283x.GPIO13,
	bcm283x.GPIO14, bcm283x.GPIO15, bcm283x.GPIO16, bcm283x.GPIO17, bcm283x.GPIO18, bcm283x.GPIO19, bcm283x.GPIO20,
	bcm283x.GPIO21, bcm283x.GPIO22, bcm283x.GPIO23, bcm283x.GPIO24, bcm283x.GPIO25, bcm283x.GPIO26, bcm283x.GPIO27,
}

// piSynonyms are what Broadcom's manual calls some functions.
var piSynonyms = map[string]string{
	"CLK0": "GPCLK0", "CLK1": "GPCLK1", "CLK2": "GPCLK2", "PWM0": "PWM0_OUT", "PWM1": "PWM1_OUT",
}

// piNames hold on a Raspberry Pi whatever its device tree calls the line, which may be TXD1 for GPIO14.
func piNames(c chip, offset int) []string {
	if !strings.HasPrefix(c.label, "pinctrl-bcm2") && c.label != "pinctrl-rp1" {
		return nil
	}
	names := numberNames(offset)
	for header, places := range piHeaders {
		if offset < len(places) && places[offset] != 0 {
			names = append(names, fmt.Sprintf("%s_%d", header, places[offset]))
		}
	}
	if offset < len(piPins) {
		for _, function := range piPins[offset].SupportedFuncs()[2:] { // after input and output
			names = append(names, string(function), cmp.Or(piSynonyms[string(function)], string(function)))
		}
	}
	return names
}

// allwinnerNames are such as PA12, for lines that seldom have a name in the kernel.
func allwinnerNames(c chip, offset int) []string {
	const bankSize = 32
	firstBank, known := map[string]rune{"1c20800.pinctrl": 'A', "1f02c00.pinctrl": 'L'}[c.label]
	if !known {
		return nil
	}
	number := int(firstBank-'A')*bankSize + offset
	return append(numberNames(number), fmt.Sprintf("P%c%d", 'A'+number/bankSize, number%bankSize))
}

func numberNames(number int) []string {
	return []string{strconv.Itoa(number), fmt.Sprint("GPIO", number)}
}
