package estop

import (
	"testing"

	"periph.io/x/conn/v3/gpio"
	"periph.io/x/host/v3/rpi"
)

func board(label string, lines int, names map[int]string) chip {
	c := chip{path: label, name: "gpiochip-" + label, label: label, lines: make([]string, lines)}
	for offset, name := range names {
		c.lines[offset] = name
	}
	return c
}

func TestPinNames(t *testing.T) {
	const rp1, stb, tegra = "pinctrl-rp1", "gpio-brcmstb", "tegra234-gpio"
	const first, second = "1c20800.pinctrl", "1f02c00.pinctrl"
	pi := []chip{
		board(stb, 32, map[int]string{1: "2712_WAKE", 2: "GPIO17", 3: "-", 4: "PWR_GPIO"}),
		board(rp1, 54, map[int]string{14: "TXD1", 17: "GPIO17", 50: "2712_WAKE"}),
	}
	jetson := []chip{board(tegra, 164, map[int]string{112: "PR.04"})}
	allwinner := []chip{board(first, 224, nil), board(second, 32, nil)}
	for _, c := range []struct {
		chips []chip
		names []string
		want  place
	}{
		{pi, []string{"GPIO17", "17", "P1_11", "SO_59", "gpiochip-pinctrl-rp1:17"}, place{rp1, 17}},
		{pi, []string{"GPIO14", "TXD1", "UART0_TX"}, place{rp1, 14}},
		{pi, []string{"CLK0", "GPCLK0"}, place{rp1, 4}},
		{pi, []string{"2712_WAKE"}, place{rp1, 50}},
		{pi, []string{"gpiochip-gpio-brcmstb-2712_WAKE"}, place{stb, 1}},
		{pi, []string{"PWR_GPIO"}, place{stb, 4}},
		{pi, []string{"", "-", "IN", "P1_1", "P1_0", "GPIO54", "gpio17", "PA17"}, place{}},
		{jetson, []string{"PR.04", "gpiochip-tegra234-gpio:112"}, place{tegra, 112}},
		{jetson, []string{"GPIO17", "17", "P1_11"}, place{}},
		{allwinner, []string{"PG11", "GPIO203", "203"}, place{first, 203}},
		{allwinner, []string{"PL2", "GPIO354"}, place{second, 2}},
	} {
		for _, name := range c.names {
			if got, found := findPin(c.chips, name); got != c.want || found != (c.want != place{}) {
				t.Errorf("%q is %v, want %v", name, got, c.want)
			}
		}
	}
}

func TestAPisHeadersAreNumberedAsInPeriph(t *testing.T) {
	pi := []chip{board("pinctrl-bcm2835", 54, nil)}
	for name, want := range map[string]gpio.PinIO{
		"P1_3": rpi.P1_3, "P1_5": rpi.P1_5, "P1_7": rpi.P1_7, "P1_8": rpi.P1_8, "P1_10": rpi.P1_10,
		"P1_11": rpi.P1_11, "P1_12": rpi.P1_12, "P1_13": rpi.P1_13, "P1_15": rpi.P1_15, "P1_16": rpi.P1_16,
		"P1_18": rpi.P1_18, "P1_19": rpi.P1_19, "P1_21": rpi.P1_21, "P1_22": rpi.P1_22, "P1_23": rpi.P1_23,
		"P1_24": rpi.P1_24, "P1_26": rpi.P1_26, "P1_27": rpi.P1_27, "P1_28": rpi.P1_28, "P1_29": rpi.P1_29,
		"P1_31": rpi.P1_31, "P1_32": rpi.P1_32, "P1_33": rpi.P1_33, "P1_35": rpi.P1_35, "P1_36": rpi.P1_36,
		"P1_37": rpi.P1_37, "P1_38": rpi.P1_38, "P1_40": rpi.P1_40, "P5_3": rpi.P5_3, "P5_6": rpi.P5_6,
		"SO_3": rpi.SO_3, "SO_28": rpi.SO_28, "SO_45": rpi.SO_45, "SO_84": rpi.SO_84, "SO_89": rpi.SO_89,
	} {
		if got, found := findPin(pi, name); !found || got.offset != want.Number() {
			t.Errorf("%s is line %d, want %d", name, got.offset, want.Number())
		}
	}
}
