package torchscript

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"github.com/x448/float16"

	"github.com/trotrt/trot/internal/torchscript/archive"
	"github.com/trotrt/trot/internal/torchscript/pickle"
)

// loader turns what the pickles record into values.
type loader struct {
	budget
	archive  *archive.Archive
	module   *Module
	folder   string // of the storages of the pickle in hand
	storages map[string]*storage
	objects  map[*pickle.Object]any
	values   int // in all the storages
}

func newLoader(a *archive.Archive, m *Module) *loader {
	return &loader{archive: a, module: m, storages: map[string]*storage{}, objects: map[*pickle.Object]any{}}
}

func (l *loader) load() {
	m := l.module
	codeBytes := 0
	for _, name := range l.archive.Code() {
		m.sources[name] = string(l.entry(name, maxTextBytes))
		codeBytes += len(m.sources[name])
		if codeBytes > maxTextBytes {
			overLimit(maxTextBytes, "bytes of code")
		}
	}
	if l.archive.Has("byteorder") && string(l.entry("byteorder", maxTextBytes)) != "little" {
		refusef("the file was saved on a big-endian machine")
	}
	m.root = as[*object](l.unpickle("data"))
	m.constants = &object{attributes: map[string]any{}}
	if l.archive.Has("constants.pkl") {
		for i, v := range itemsOf(l.unpickle("constants")) {
			m.constants.add(fmt.Sprint("c", i), v)
		}
	}
}

func (o *object) add(name string, v any) {
	o.names = append(o.names, name)
	o.attributes[name] = v
}

func (l *loader) entry(name string, limit int) []byte {
	data, err := l.archive.Read(name, limit)
	if err != nil {
		panic(failure{error: err})
	}
	return data
}

func (l *loader) unpickle(name string) any {
	v, err := pickle.Read(l.entry(name+".pkl", maxTextBytes))
	if err != nil {
		damagedf("%s.pkl: %v", name, err)
	}
	l.folder = name
	return l.value(v)
}

func (l *loader) value(v any) any {
	l.enter()
	defer l.leave()
	switch v := v.(type) {
	case pickle.Tuple:
		return tuple{items: l.each(v)}
	case *pickle.List:
		return &list{items: l.each(v.Items), stored: true}
	case *pickle.Dict:
		d := &dict{stored: true}
		for i := 0; i < len(v.Pairs); i += 2 {
			d.keys = append(d.keys, l.value(v.Pairs[i]))
			d.values = append(d.values, l.value(v.Pairs[i+1]))
		}
		return d
	case *pickle.Object:
		if _, done := l.objects[v]; !done {
			l.objects[v] = l.object(v)
		}
		return l.objects[v]
	case pickle.Global, pickle.Persistent:
		return foreign("reference")
	}
	return v
}

func (l *loader) each(values []any) (out []any) {
	for _, v := range values {
		out = append(out, l.value(v))
	}
	return out
}

func (l *loader) object(o *pickle.Object) any {
	class := string(o.Class)
	state, hasAttributes := o.State.(*pickle.Dict)
	switch {
	case class == "torch._utils._rebuild_tensor_v2" && len(o.Args) >= 4:
		return l.tensor(o.Args)
	case class == "torch.device":
		return "cpu"
	case strings.HasPrefix(class, "torch.jit._pickle.") && len(o.Args) > 0: // these only give a list or dict its type
		return l.value(o.Args[0])
	case strings.HasPrefix(class, "__torch__.") && hasAttributes:
		module := &object{class: class, attributes: map[string]any{}}
		attributes := l.value(state).(*dict)
		for i, name := range attributes.keys {
			module.add(as[string](name), attributes.values[i])
		}
		return module
	}
	return foreign(class)
}

// tensor reads a storage, an offset, a shape and strides.
func (l *loader) tensor(args pickle.Tuple) any {
	id := as[pickle.Tuple](as[pickle.Persistent](args[0]).ID) // "storage", its type, its key, a device and a count
	if len(id) < 3 {
		damagedf("a tensor names no storage")
	}
	class := as[pickle.Global](id[1])
	element, known := elements[class]
	if !known {
		return foreign(class)
	}
	t := &tensor{kind: element.kind, offset: as[int](args[1]), stored: true}
	t.storage = l.storage(as[string](id[2]), element)
	for _, size := range as[pickle.Tuple](args[2]) {
		t.shape = append(t.shape, as[int](size))
	}
	for _, stride := range as[pickle.Tuple](args[3]) {
		t.strides = append(t.strides, as[int](stride))
	}
	if !t.liesInStorage() {
		damagedf("a tensor of shape %v does not lie within its storage", t.shape)
	}
	l.module.tensors = append(l.module.tensors, t)
	return t
}

func (t *tensor) liesInStorage() bool {
	if len(t.strides) != len(t.shape) {
		return false
	}
	if count(t.shape) == 0 {
		return true
	}
	last := float64(t.offset) // which cannot overflow
	for i, stride := range t.strides {
		if stride < 0 {
			return false
		}
		last += float64(stride) * float64(t.shape[i]-1)
	}
	return t.offset >= 0 && last < float64(len(t.storage.first.data))
}

func (l *loader) storage(key string, e element) *storage {
	name := l.folder + "/" + key
	if l.storages[name] == nil {
		raw := l.entry(name, archive.MaxBytes)
		l.values += len(raw) / e.bytes
		if l.values > maxValues {
			overLimit(maxValues, "weights")
		}
		data := make([]float32, len(raw)/e.bytes)
		for i := range data {
			data[i] = e.read(raw[i*e.bytes:])
		}
		l.storages[name] = &storage{first: &content{data: data, shape: []int{len(data)}}}
	}
	return l.storages[name]
}

// element is a type of stored number. All become float32, as they do in the engine.
type element struct {
	kind  kind
	bytes int
	read  func([]byte) float32
}

var little = binary.LittleEndian

var elements = map[pickle.Global]element{
	"torch.FloatStorage": {floats, 4, func(b []byte) float32 { return math.Float32frombits(little.Uint32(b)) }},
	"torch.DoubleStorage": {floats, 8, func(b []byte) float32 {
		return float32(math.Float64frombits(little.Uint64(b)))
	}},
	"torch.HalfStorage": {floats, 2, func(b []byte) float32 { return float16.Frombits(little.Uint16(b)).Float32() }},
	"torch.BFloat16Storage": {floats, 2, func(b []byte) float32 {
		return math.Float32frombits(uint32(little.Uint16(b)) << 16)
	}},
	"torch.LongStorage":  {integers, 8, func(b []byte) float32 { return float32(int64(little.Uint64(b))) }},
	"torch.IntStorage":   {integers, 4, func(b []byte) float32 { return float32(int32(little.Uint32(b))) }},
	"torch.ShortStorage": {integers, 2, func(b []byte) float32 { return float32(int16(little.Uint16(b))) }},
	"torch.ByteStorage":  {integers, 1, func(b []byte) float32 { return float32(b[0]) }},
	"torch.BoolStorage":  {booleans, 1, func(b []byte) float32 { return float32(b[0]) }},
}
