package hil

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/trotrt/trot/hal"
)

type sensor uint8

const (
	jointPosition sensor = iota
	jointVelocity
	imu
	gyro
	orientation
	accelerometer
)

var sensorNames = []string{"joint_position", "joint_velocity", "imu", "gyro", "orientation", "accelerometer"}

// readings are the numbers of a state that the fault's sensor gives.
func (f *fault) readings(s *hal.State) (values []*float32) {
	add := func(group []float32) {
		for i := range group {
			values = append(values, &group[i])
		}
	}
	switch f.sensor {
	case jointPosition:
		for _, j := range f.joints {
			values = append(values, &s.Position[j])
		}
	case jointVelocity:
		for _, j := range f.joints {
			values = append(values, &s.Velocity[j])
		}
	case imu:
		add(s.Quaternion[:])
		add(s.Gyro[:])
		add(s.Acceleration[:])
	case gyro:
		add(s.Gyro[:])
	case orientation:
		add(s.Quaternion[:])
	case accelerometer:
		add(s.Acceleration[:])
	}
	return values
}

// falsifier changes states, either as the driver returns them or as the device reads them.
type falsifier struct {
	*schedule
	onDevice bool
	frozen   map[int]*hal.State // by fault
	random   *rand.Rand
}

func (z *falsifier) apply(s *hal.State) {
	now := z.now()
	for i := range z.frozen {
		if z.faults[i].left(now) == 0 {
			delete(z.frozen, i)
		}
	}
	for i, f := range z.on(now, z.applies) {
		switch f.kind {
		case nanSensor, wrongSensor, offsetSensor, scaledSensor, noisySensor, coarseSensor:
			for _, v := range f.readings(s) {
				*v = z.falsify(f, *v)
			}
		case swappedQuaternion:
			q := s.Quaternion
			s.Quaternion = [4]float32{q[1], q[2], q[3], q[0]}
		case frozenSensor:
			if z.frozen[i] == nil {
				z.frozen[i] = new(*s)
			}
			was := f.readings(z.frozen[i])
			for k, v := range f.readings(s) {
				*v = *was[k]
			}
		case staleState:
			s.Age += f.delay
		case hotMotor:
			for _, j := range f.joints {
				s.Temperature[j] = f.value
			}
		case lowBattery:
			s.Voltage = f.value
		case motorError:
			for _, j := range f.joints {
				s.Motor[j] = hal.MotorOvercurrent
			}
		case emergencyStop:
			s.Faults |= hal.FaultEmergencyStop
		}
	}
}

func (z *falsifier) falsify(f *fault, v float32) float32 {
	switch f.kind {
	case offsetSensor:
		return v + f.value
	case scaledSensor:
		return v * f.value
	case noisySensor:
		return v + f.value*float32(z.random.NormFloat64())
	case coarseSensor:
		return f.value * float32(math.Round(float64(v/f.value)))
	}
	return f.value
}

func (z *falsifier) applies(f *fault) bool {
	return f.kind.falsifiesState() && f.needsPlant() == z.onDevice
}

func newFalsifier(s *schedule, onDevice bool) falsifier {
	return falsifier{
		schedule: s, onDevice: onDevice, frozen: map[int]*hal.State{}, random: rand.New(rand.NewPCG(s.seed, 1)),
	}
}

var errWrite = errors.New("the scenario has failed the write")

// driver is the robot as the loop sees it.
type driver struct {
	hal.Robot
	link    *link
	sensors falsifier
}

func (d *driver) Read(s *hal.State) error {
	err := d.Robot.Read(s)
	if err == nil {
		d.sensors.apply(s)
	}
	return err
}

func (d *driver) Write(c *hal.Command) error {
	if extra := d.link.delay(slowHost); extra > 0 {
		d.link.sleepUntil(d.link.clock.Now() + extra)
	}
	if d.link.has(d.link.now(), ofKind(failedWrite)) {
		return errWrite
	}
	return d.Robot.Write(c)
}
