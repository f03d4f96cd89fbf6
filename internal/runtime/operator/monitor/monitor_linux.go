package monitor

import (
	"errors"
	"io"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/runtime/operator/keyboard"
	"github.com/trotrt/trot/internal/runtime/operator/socket"
)

const (
	// refreshEvery is also how often the keys' velocity is repeated, so it is well within the socket's dead-man.
	refreshEvery = 100 * time.Millisecond
	// The rest of an escape sequence that a slow link has cut in two looks like keys, for up to this long.
	// Keys that were typed during a pause arrive within it too.
	strayTime = 500 * time.Millisecond
	// noteTime is long enough to read a note.
	noteTime = 5 * time.Second
	// A loop that has not ticked for stallTime is shown as stalled. That is several refreshes, and many ticks.
	stallTime = 500 * time.Millisecond
)

// Run shows the runtime at path, or the first found if that is "", until the user quits.
func Run(path string, in io.Reader, out io.Writer) error {
	m := newModel(path, time.Now)
	defer m.hangUp()
	_, err := tea.NewProgram(m, tea.WithInput(in), tea.WithOutput(out), tea.WithFPS(20)).Run()
	if errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}

// model talks to the runtime within Update: replies take a millisecond, and
// a monitor that is stuck then stops repeating its velocity.
type model struct {
	screen
	client *socket.Client
	keys   *keyboard.Keys
	now    func() time.Time

	askCursor bool // the keys want a sign of life from the terminal

	started time.Time
	updated time.Time // by the last message
	strays  time.Time // when input last came that may be followed by false keys
	noted   time.Time
	ticked  time.Time // when the robot's count of ticks last rose
}

type refresh struct{}

func newModel(path string, now func() time.Time) *model {
	m := &model{screen: screen{path: path, width: 80, height: 24}, now: now, started: now(), updated: now()}
	m.keys = &keyboard.Keys{
		Range: func() (ranges [3]policy.Range) {
			if m.client != nil {
				ranges = m.status.VelocityRange
			}
			return ranges
		},
		Request:     func(r control.Request) { m.send(socket.Request{Op: r.String()}) },
		SetVelocity: func(v [3]float32) { m.send(socket.Request{Op: "velocity", Value: v[:]}) },
		NextPolicy:  func() { m.send(socket.Request{Op: "next_policy"}) },
		Quit:        func() {}, // Update sees those keys first
		Walking:     m.walking,
		Note:        m.say,
		Now:         func() time.Duration { return now().Sub(m.started) },
		AskCursor:   func() { m.askCursor = true },
		Abandon:     func() { m.keys.SetVelocity([3]float32{}) },
	}
	return m
}

// walking looks afresh before it says no, as the last status may be from just before the walk began.
func (m *model) walking() bool {
	walks := func() bool { return m.client != nil && m.status.Mode == control.ModePolicy.String() }
	if !walks() {
		m.poll()
	}
	return walks()
}

func (m *model) Init() tea.Cmd { return func() tea.Msg { return refresh{} } }

func (m *model) View() tea.View {
	m.held = m.keys.Level
	return tea.View{Content: m.draw(), AltScreen: true}
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if m.now().Sub(m.updated) > operator.MaxPause {
		m.strays = m.now()
	}
	m.updated = m.now()
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.CursorPositionMsg:
		m.keys.Answered()
	case tea.KeyPressMsg:
		return m, m.press(msg.String())
	case refresh:
		m.poll()
		next := tea.Tick(refreshEvery, func(time.Time) tea.Msg { return refresh{} })
		m.holdVelocity()
		if m.askCursor {
			m.askCursor = false
			return m, tea.Batch(next, tea.RequestCursorPosition)
		}
		return m, next
	}
	return m, nil
}

var arrows = map[string]string{"up": "w", "down": "s", "left": "q", "right": "e"}

func (m *model) press(key string) tea.Cmd {
	if letter, ok := arrows[key]; ok {
		key = letter
	}
	switch key {
	case "ctrl+c", "ctrl+d":
		return tea.Quit
	case "space", "shift+space", "alt+space", "ctrl+space":
		m.poll() // connects, if it must and can
		m.keys.Press(' ')
	case "j", "pgdown":
		m.firstJoint++
	case "k", "pgup":
		m.firstJoint--
	case "esc", "[", "alt+[", ";":
		m.strays = m.now()
	default:
		if len(key) == 1 && (key == "x" || m.now().Sub(m.strays) >= strayTime) {
			m.keys.Press(rune(key[0]))
		}
	}
	return nil
}

// holdVelocity repeats the keys' level for the socket's dead-man, as long as the terminal is alive.
func (m *model) holdVelocity() {
	m.keys.Watch()
	if m.keys.Level != [3]float32{} {
		m.keys.SetVelocity(m.keys.Level)
	}
}

func (m *model) poll() {
	if m.now().Sub(m.noted) > noteTime {
		m.note = ""
	}
	if m.client == nil {
		m.client, m.lost = socket.Dial(m.path)
		if m.lost != nil {
			return
		}
		m.path = m.client.Path // never move on to another robot
	}

	before := m.status
	status, err := m.client.Status()
	if err != nil {
		m.lose(err)
		return
	}
	m.status = status
	if before == nil || status.Ticks != before.Ticks {
		m.ticked = m.now()
	}
	m.stalled = m.now().Sub(m.ticked) > stallTime
	// The robot may leave a walk by a fault or another operator, and must not start its next at this level.
	if before != nil && status.Mode != before.Mode && m.keys.Level != [3]float32{} {
		m.keys.Zero()
	}
}

func (m *model) send(r socket.Request) {
	if m.client != nil {
		err := m.client.Do(r)
		if _, refused := errors.AsType[socket.Refusal](err); refused {
			m.say(r.Op + " refused: " + err.Error())
		} else if err != nil {
			m.lose(err)
		}
	}
	if m.client == nil {
		m.say(r.Op + " was NOT sent: there is no connection")
	}
}

func (m *model) say(note string) {
	m.note = note
	m.noted = m.now()
}

func (m *model) lose(err error) {
	m.hangUp()
	m.lost = err
	m.keys.Level = [3]float32{}
}

func (m *model) hangUp() {
	if m.client != nil {
		m.client.Close()
		m.client = nil
	}
}
