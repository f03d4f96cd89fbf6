package urdf

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

const sample = `<?xml version="1.0" encoding="ISO-8859-1"?>
<robot name="pogo">
  <link name="root"/>
  <joint name="mount" type="fixed"><parent link="root"/><child link="trunk"/>` +
	`<origin xyz="1 0 0" rpy="0 0 1.5707963267948966"/></joint>
  <link name="trunk">
    <inertial><mass value="2"/><origin/><inertia ixx="1" iyy="2" izz="3"/></inertial>
    <collision><geometry><box size="2 4 6"/></geometry></collision>
  </link>
  <joint name="lid" type="fixed"><parent link="trunk"/><child link="lamp"/><origin xyz="2 0 0"/></joint>
  <link name="lamp"><inertial><mass value="2"/><origin rpy="1.5707963267948966 0 0"/>` +
	`<inertia ixx="0.1" iyy="0.2" izz="0.3"/></inertial></link>
  <joint name="knee" type="revolute"><parent link="lamp"/><child link="shank"/><axis xyz="0 -2 0"/>
    <limit lower="-1" upper="2" effort="3" velocity="4"/><dynamics friction="0.5"/></joint>
  <link name="shank"><collision><geometry><sphere radius="0.05"/></geometry></collision></link>
  <joint name="ankle" type="fixed"><parent link="shank"/><child link="tip"/><origin xyz="0 0 -0.3"/></joint>
  <link name="tip"><collision><geometry><sphere radius="0.02"/></geometry></collision></link>
  <transmission><joint name="knee"/></transmission>
</robot>`

func parse(t *testing.T, text string, locked ...string) *Model {
	t.Helper()
	m, err := Parse("pogo.urdf", []byte(text), locked)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestMergesFixedLinks(t *testing.T) {
	m := parse(t, sample)
	knee := hal.Joint{Name: "knee", Min: -1, Max: 2, MaxTorque: 3, MaxVelocity: 4, Friction: 0.5}
	if !reflect.DeepEqual(m.Joints, []hal.Joint{knee}) {
		t.Errorf("joints %+v", m.Joints)
	}
	base, shank := m.Bodies[0], m.Bodies[1]
	for name, pair := range map[string][2][3]float64{
		"centre":      {base.Center, {1, 1, 0}},
		"inertia x":   {base.Inertia[0], {2 + 0.3 + 4, 0, 0}},
		"inertia y":   {base.Inertia[1], {0, 1 + 0.1, 0}},
		"inertia z":   {base.Inertia[2], {0, 0, 3 + 0.2 + 4}},
		"a corner":    {base.Hull[7].Center, {-1, 1, 3}},
		"knee origin": {shank.Origin.Position, {1, 2, 0}},
		"knee turn":   {shank.Origin.Rotation[0], {0, -1, 0}},
		"knee axis":   {shank.Axis, {0, -1, 0}},
	} {
		if geom.V(pair[0]).Sub(geom.V(pair[1])).Norm() > 1e-9 {
			t.Errorf("%s is %v, want %v", name, pair[0], pair[1])
		}
	}
	if base.Mass != 4 {
		t.Errorf("mass %g", base.Mass)
	}
}

func TestFeet(t *testing.T) {
	const ball = `<sphere radius="0.02"/>`
	for _, c := range []struct {
		shape         string
		depth, radius float64
	}{
		{ball, 0.3, 0.02},
		{`<mesh filename="foot.stl"/>`, 0.3, 0},
		{`<box size="0.02 0.02 0.2"/>`, 0.4, 0},
		{`<cylinder radius="0.01" length="0.2"/>`, 0.39, 0.01},
		{`<cylinder radius="0.04" length="0.1"/>`, 0.35, 0},
		{`<capsule radius="0.01" length="0.2"/>`, 0.4, 0.01},
	} {
		m := parse(t, strings.Replace(sample, ball, c.shape, 1))
		feet := m.Feet()
		f := feet[0]
		miss := geom.V(f.Sphere.Center).Sub(geom.Vec{Z: -c.depth}).Norm()
		if len(feet) != 1 || f.Name != "tip" || f.Sphere.Radius != c.radius || miss > 1e-9 {
			t.Errorf("%s: feet %+v", c.shape, feet)
		}
		for _, name := range []string{"tip", "shank"} {
			if f, err := m.Foot(name); err != nil || f != feet[0] {
				t.Errorf("%s, by the name %s: %+v, %v", c.shape, name, f, err)
			}
		}
		if !reaches(m.Solid(feet)[1].Hull, feet[0].Sphere) {
			t.Errorf("%s: the foot cannot touch the floor", c.shape)
		}
	}
}

func TestOtherSpellingsReadTheSame(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	add := func(text string) string { return strings.Replace(sample, "</robot>", text+"</robot>", 1) }
	want := parse(t, sample)
	for name, text := range map[string]string{
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"UTF-16":          utf16,
		"Latin-1 comment": add("<!-- 90\xb0 -->"),
		"loose numbers":   strings.Replace(sample, `xyz="2 0 0"`, "xyz=\" +2.\t0e0\n-0 \"", 1),
		"unused world":    add(`<link name="world"/>`),
		"floating": add(`<link name="odom"/>` +
			`<joint name="free" type="floating"><parent link="odom"/><child link="root"/></joint>`),
		"hung up": add(`<link name="world"/>` +
			`<joint name="rope" type="fixed"><origin xyz="0 0 1"/><parent link="world"/><child link="root"/></joint>`),
	} {
		if got := parse(t, text); !reflect.DeepEqual(got.Bodies, want.Bodies) {
			t.Errorf("%s: %+v", name, got.Bodies)
		}
	}
	sliding := strings.Replace(sample, `"lid" type="fixed"`, `"lid" type="prismatic"`, 1)
	if got := parse(t, sliding, "lid"); !reflect.DeepEqual(got.Bodies, want.Bodies) {
		t.Errorf("locked: %+v", got.Bodies)
	}
}

func TestAMomentRoundedBelowZeroIsZero(t *testing.T) {
	with := func(moment string) []hal.Body {
		return parse(t, strings.Replace(sample, `ixx="0.1"`, moment, 1)).Bodies
	}
	if got, want := with(`ixx="-5e-20"`), with(`ixx="0"`); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMistakes(t *testing.T) {
	for _, c := range [][3]string{
		{sample, "", "not a URDF"},
		{sample, "<mujoco/>", "--scene"},
		{sample, "<robot/>", "0 links"},
		{sample, strings.Repeat("<a>", 100), "levels deep"},
		{"</robot>", "", "line 17"},
		{"</robot>", strings.Repeat(" ", MaxBytes), "4 MiB"},
		{"</robot>", `<xacro:leg/></robot>`, "17: this is a xacro template"},
		{"</robot>", `<link name="tip"/></robot>`, "used twice"},
		{"</robot>", `<link name="stray"><inertial/></link></robot>`, "2 links with no parent"},
		{"</robot>", `<link name="o"/><joint name="o" type="fixed"><parent link="o"/><child link="o"/></joint></robot>`,
			"closed loop"},
		{`<child link="tip"/>`, `<child link="shank"/>`, "child of two joints"},
		{`<child link="tip"/>`, `<child link="tap"/>`,
			`14: joint "ankle" joins link "tap", which is not in the file; did you mean "tip"?`},
		{`value="2"`, `value="2,5"`, `6: <mass> has value="2,5", expected a finite number, with a decimal point`},
		{`value="2"`, `value="${m}"`, "xacro"},
		{`value="2"`, `value="nan"`, "finite"},
		{`value="2"`, `value="-2"`, "negative"},
		{`ixx="1"`, `ixx="-1e-6"`, "negative"},
		{`ixx="1"`, `ixx="1" ixy="5"`, "no body has this inertia"},
		{`xyz="2 0 0"`, `xyz="2 0"`, "3 finite numbers"},
		{`xyz="0 -2 0"`, `xyz="0 0 0"`, "no length"},
		{`"revolute"`, `"prismatic"`, "locked: [knee]"},
		{`"revolute"`, `"fixed"`, "0 moving joints"},
		{`<dynamics`, `<mimic joint="a"/><dynamics`, "mimics"},
	} {
		_, err := Parse("pogo.urdf", []byte(strings.Replace(sample, c[0], c[1], 1)), nil)
		if err == nil || !strings.HasPrefix(err.Error(), "pogo.urdf:") || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.40s: got %v, want %q", c[1], err, c[2])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse("fuzz.urdf", data, nil)
		if err != nil {
			return
		}
		for i, b := range m.Solid(m.Feet()) {
			sum := b.Mass + geom.V(b.Center).Norm() + b.Inertia[0][0]
			if b.Parent >= i || math.IsNaN(sum-sum) || len(b.Hull) == 0 {
				t.Fatalf("body %d is %+v", i, b)
			}
		}
	})
}
