package guess

import (
	"cmp"
	"math"
	"slices"
)

// A sweep tries this many layouts and joint orders, the cheapest first, and the layouts near the present one.
const sweptLayouts, sweptOrders = 24, 12

// neighbours are the candidates that choose otherwise for a setting.
func (s *search) neighbours(c candidate, of setting) (others []candidate) {
	costs := s.price(c, of)
	for i := range costs {
		if i != int(c[of]) {
			others = append(others, s.with(c, of, i))
		}
	}
	slices.SortStableFunc(others, func(a, b candidate) int { return cmp.Compare(costs[a[of]], costs[b[of]]) })
	switch of {
	case layoutSetting:
		cheap := min(len(others), sweptLayouts)
		const exchange = 2 // the differences that two exchanged terms make
		far := func(o candidate) bool { return s.layout(c).differences(s.layout(o)) > exchange }
		near := slices.DeleteFunc(others[cheap:], far) // in place, so they follow the cheap ones
		return others[:cheap+len(near)]
	case orderSetting:
		return others[:min(len(others), sweptOrders)]
	case kp:
		return append(others, s.tradedForScale(c)...)
	case commandScale:
		// Twice the action makes up for half the command.
		half := slices.IndexFunc(s.options[actionScale], func(o option) bool {
			return o.value == s.value(c, actionScale)/2
		})
		if half >= 0 {
			for _, other := range slices.Clone(others) {
				others = append(others, s.with(s.with(other, actionScale, half), hipShare, 0))
			}
		}
	case phasePeriod:
		// A quicker clock makes up for too small a command, so each period is tried with each scale of that.
		for _, other := range slices.Clone(others) {
			others = append(others, s.neighbours(other, commandScale)...)
		}
	}
	return others
}

// with changes one setting, and what must change with it.
func (s *search) with(c candidate, of setting, option int) candidate {
	changed := c
	changed[of] = int16(option)
	for other := range settingCount {
		r := &rows[other]
		switch {
		case !s.open(changed, other), of == poseSetting && r.fine && r.key == poseKey:
			changed[other] = 0
		case r.scales && s.layout(c).places[*r.term] != s.layout(changed).places[*r.term]:
			changed[other] = int16(slices.Index(s.price(changed, other), 0))
		}
	}
	return changed
}

// tradedForScale changes kp and the action's scale together, so that an action asks for about the same torque.
// Either alone would spoil the walk.
func (s *search) tradedForScale(c candidate) (others []candidate) {
	const slack = 0.1 // a tenth, since both come from lists of round numbers
	product := s.value(c, kp) * s.value(c, actionScale)
	for i, scale := range s.options[actionScale] {
		for j, gain := range s.options[kp] {
			if i != int(c[actionScale]) && math.Abs(math.Log(scale.value*gain.value/product)) < slack {
				others = append(others, s.with(s.with(c, actionScale, i), kp, j))
			}
		}
	}
	return others
}
