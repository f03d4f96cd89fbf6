"""Random forms of every operator."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import AttributeProto, GraphProto, TensorProto, helper, numpy_helper

from case import Case

Form = Callable[[Case], None]
FORMS: dict[str, tuple[Form, float]] = {}


def form(weight: float = 1) -> Callable[[Form], Form]:
    """Registers a form, to be drawn more or less often than usual."""

    def register(f: Form) -> Form:
        FORMS[f.__name__] = f, weight
        return f

    return register


@form(0.5)
def functions(c: Case) -> None:
    c.opset = 21
    x, positive = c.input([19], -6, 6), c.input([19], 0.1, 9)
    for op in ["Relu", "Sigmoid", "Tanh", "Softplus", "Softsign", "Mish", "HardSwish", "Gelu", "Selu", "Elu", "Abs"]:
        c.op(op, x)
    for op in ["Neg", "Sign", "Exp", "Erf", "Sin", "Cos", "Atan", "Floor", "Ceil", "Round", "Identity", "Dropout"]:
        c.op(op, x)
    for op in ["Sqrt", "Log", "Reciprocal"]:
        c.op(op, positive)
    for op in ["LeakyRelu", "Elu", "Selu", "Celu", "HardSigmoid"]:
        c.op(op, x, alpha=c.pick(0.3, 1.7))
    c.op("Gelu", x, approximate="tanh")
    c.op("Mul", c.op("Sigmoid", x), x)
    c.op("Div", c.op("Sub", x, c.const(c.values([19]), np.float32)), positive)
    c.op("Clip", x, "", c.const(1, np.float32))
    c.op("Clip", x, c.input([], -2, 0), c.const(np.inf, np.float32))
    for exponent in 2, 3, 4, -1:
        c.op("Pow", c.op("Neg", positive), c.const(exponent, np.float32))
    odd = c.feed(np.array([np.nan, np.inf, -np.inf, 1], np.float32))
    c.op("Where", c.op("IsNaN", odd), c.const(0, np.float32), odd)
    c.op("IsInf", odd, detect_negative=0)


@form()
def broadcasts(c: Case) -> None:
    shape = c.shape()

    def operand(low: float = -2) -> str:
        return c.input([c.pick(n, n, 1) for n in shape[c.between(0, len(shape)) :]], low)

    x, y, positive = operand(), operand(), operand(0.2)
    for op in ["Add", "Sub", "Mul", "Equal", "LessOrEqual", "GreaterOrEqual"]:
        c.op(op, x, y)
    for op in ["Min", "Max", "Sum"]:
        c.op(op, x, y, positive)
    c.op("Div", x, positive)
    c.op("Pow", positive, x)
    c.op("Mod", x, positive, fmod=1)
    c.op("PRelu", c.input(shape), y)
    less, greater = c.op("Less", x, y), c.op("Greater", x, positive)
    for op in ["And", "Or", "Xor"]:
        c.op("Where", c.op(op, less, c.op("Not", greater)), x, y)


@form(0.5)
def integers(c: Case) -> None:
    x = c.op("Cast", c.input([8], -30, 30), to=TensorProto.INT64)
    y = c.const([1, -2, 3, -4, 5, 7, -7, 2])
    c.op("CastLike", c.op("Div", x, y), c.input([1]))
    c.op("Mod", x, y)
    c.op("Mod", x, y, fmod=1)
    c.op("Cast", x, to=TensorProto.BOOL)
    c.op("Gather", c.input([2, 7, 3]), c.op("Mod", x, c.const(7), fmod=1), axis=1)


@form()
def shape_arithmetic(c: Case) -> None:
    x = c.input(c.shape(2))
    head = c.op("Shape", x, end=1)
    flat = c.op("Reshape", x, c.op("Concat", head, c.op("Constant", value_ints=[-1]), axis=0))
    c.op("Squeeze", c.op("Unsqueeze", flat, c.const([-1, 0])), c.const([0]))
    c.op("Flatten", x, axis=c.between(-2, 2))
    c.op("Range", c.op("Size", x), c.op("Constant", value_int=-2), c.const(-3))
    ones = c.op("ConstantOfShape", c.op("Shape", x, start=-2), value=numpy_helper.from_array(np.ones(1, np.float32)))
    c.op("NonZero", ones)
    c.op("Mul", c.op("Add", x, ones), c.op("Constant", value_float=0.5))


@form(3)
def move_chain(c: Case) -> None:
    """Moves that feed each other, for the optimiser to compose."""
    shape = c.shape(2)
    x, rank = c.input(shape), len(shape)
    for _ in range(c.between(2, 7)):
        axis = c.between(0, rank - 1)
        n, fits = shape[axis], math.prod(shape) < 100
        match c.pick("Slice", "Gather", "Transpose", "Reshape", "Neg", *["Concat", "Tile", "Pad", "Expand"] * fits):
            case "Slice":
                start, step = c.between(0, n - 1), c.pick(1, 1, 2, -1, -2)
                end = 2**63 - 1 if step > 0 else -(2**63) + 1
                x = c.op("Slice", x, *(c.const([v]) for v in (start - c.pick(0, n), end, axis, step)))
                shape[axis] = len(range(n)[start::step])
            case "Gather":
                shape[axis] = c.between(1, 4)
                x = c.op("Gather", x, c.const(c.sizes(shape[axis], -n, n - 1)), axis=axis)
            case "Transpose":
                order = [int(a) for a in c.rng.permutation(rank)]
                x, shape = c.op("Transpose", x, perm=order), [shape[a] for a in order]
            case "Reshape":
                shape.reverse()
                x = c.op("Reshape", x, c.const(shape))
            case "Neg":
                x = c.op("Neg", x)
            case "Concat":
                x, shape[axis] = c.op("Concat", x, c.pick(x, c.op("Abs", x)), axis=axis - rank), 2 * n
            case "Tile":
                x, shape[axis] = c.op("Tile", x, c.const([1 + (a == axis) for a in range(rank)])), 2 * n
            case "Pad":
                pads, mode = c.sizes(2, 0, n - 1), c.pick("constant", "edge", "reflect", "wrap")
                x = c.op("Pad", x, c.const(pads), c.const(1.5, np.float32), c.const([axis]), mode=mode)
                shape[axis] += sum(pads)
            case "Expand":
                shape = [max(size, 2) for size in shape]
                x = c.op("Expand", x, c.const(shape))


@form(0.5)
def moves(c: Case) -> None:
    x = c.input([3, 1, 7])
    c.many(3, "Split", x, axis=-1, num_outputs=3)
    c.many(3, "Split", x, c.const([2, 0, 5]), axis=2)
    c.op("Pad", x, c.const([1, 0, -2, -1, 1, 2]))
    c.op("Pad", x, c.const([3, 2]), "", c.const([-1]), mode="wrap")
    c.op("Slice", x, c.const([5]), c.const([2]), c.const([2]))
    c.op("Tile", c.op("Transpose", x), c.const([1, 2, 2]))
    c.op("Expand", c.op("Gather", x, c.const([[0, -1], [2, 2]]), axis=2), c.const([2, 1, 1]))


@form(0.5)
def opset9(c: Case) -> None:
    c.opset = 9
    x = c.input([2, 3, 4])
    c.op("Clip", x, min=-0.5)
    c.op("Slice", x, starts=[1, -3], ends=[9, -1], axes=[0, 2])
    c.op("Pad", x, pads=[0, 1, 0, 1, 0, 2], value=3.0)
    c.op("Squeeze", c.op("Unsqueeze", x, axes=[0, 2]))
    c.many(2, "Split", x, axis=1, split=[1, 2])
    c.op("Softmax", x)


@form(2)
def reductions(c: Case) -> None:
    c.opset = c.pick(11, 13, 18, 23)
    shape = c.shape()
    x, axis = c.input(shape), c.between(-len(shape), len(shape) - 1)
    for op in ["Sum", "Mean", "Max", "Min", "Prod", "L2"]:
        c.moved(13 if op == "Sum" else 18, "Reduce" + op, x, "axes", c.axes(len(shape)), keepdims=c.pick(0, 1))
    c.op("ReduceMean", x, keepdims=0)
    if c.opset >= 13:
        c.op("ReduceSum", x, noop_with_empty_axes=1)
        c.op("ArgMax", x, axis=axis, select_last_index=1)
    for op in ["ArgMax", "Softmax", "LogSoftmax"]:
        c.op(op, x, axis=axis)


@form()
def norms(c: Case) -> None:
    shape = c.shape(2)
    x, axis = c.input(shape), c.between(-len(shape), len(shape) - 1)
    scale, channels = c.input(shape[axis:]), c.input([shape[1]])
    c.many(3, "LayerNormalization", x, scale, scale, axis=axis, epsilon=0.01)
    c.op("RMSNormalization", x, scale, axis=axis)
    c.op("BatchNormalization", x, channels, channels, channels, c.input([shape[1]], 0.1))


@form(0.5)
def lp_norm(c: Case) -> None:
    c.opset = 21
    x = c.input(c.shape(2))
    for p in 1, 2:
        c.op("LpNormalization", x, axis=c.between(-2, 1), p=p)
    c.op("LpNormalization", c.input([3], 0, 0))


@form(2)
def products(c: Case) -> None:
    m, k, n = c.between(1, 7), c.between(1, 9), c.between(1, 20)
    a, b = c.pick(0, 1), c.pick(0, 1)
    x, w = c.input([k, m] if a else [m, k]), c.input([n, k] if b else [k, n])
    bias = c.input(c.pick([], [n], [1, n], [m, 1], [m, n]))
    c.op("Tanh", c.op("Gemm", x, w, bias, transA=a, transB=b, alpha=c.pick(1.0, 0.5), beta=c.pick(1.0, 2.0)))
    left, right = c.pick([k], [m, k], [2, m, k], [2, 1, m, k]), c.pick([k], [k, n], [1, k, n], [2, k, n])
    c.op("Elu", c.op("Add", c.input([1]), c.op("MatMul", c.input(left), c.input(right))))


def sliding(c: Case, rank: int) -> tuple[list[int], dict[str, Any]]:
    kernel = c.sizes(rank, 1, 3)
    attrs: dict[str, Any] = {"kernel_shape": kernel, "strides": c.sizes(rank, 1, 3)}
    if c.pick(True, True, False):
        attrs |= {"pads": [c.between(0, k - 1) for k in kernel * 2], "dilations": [c.pick(1, 1, 2) for _ in kernel]}
    else:
        attrs |= {"auto_pad": c.pick("VALID", "SAME_UPPER", "SAME_LOWER")}
        attrs["strides"] = [min(s, k) for s, k in zip(attrs["strides"], kernel)]
    return c.sizes(rank, 5, 7), attrs


@form(3)
def conv(c: Case) -> None:
    size, attrs = sliding(c, c.pick(1, 2, 2))
    groups, channels, maps = c.pick(1, 1, 2, 3), c.between(1, 3), c.between(1, 3)
    x = c.input([c.pick(1, 1, 2), groups * channels, *size])
    w = c.input([groups * maps, channels, *attrs["kernel_shape"]])
    y = c.op("Relu", c.op("Conv", x, w, *c.pick([], [c.input([groups * maps])]), group=groups, **attrs))
    depthwise = c.input([groups * maps, 1, *[3] * len(size)])
    c.op("Add", y, c.op("Conv", y, depthwise, group=groups * maps, pads=[1] * 2 * len(size)))


@form(2)
def pools(c: Case) -> None:
    size, attrs = sliding(c, c.pick(1, 2))
    x = c.input([*c.sizes(2, 1, 3), *size])
    attrs["ceil_mode"] = c.pick(0, int("pads" in attrs))
    c.op("MaxPool", x, **attrs)
    # In two dimensions, ONNX Runtime counts the padding below with the size of that on the left.
    countable = len(size) == 1 or "pads" in attrs and attrs["pads"][1] == attrs["pads"][2]
    c.op("AveragePool", x, count_include_pad=c.pick(0, int(countable)), **attrs)
    c.op("GlobalAveragePool", x)


def recurrent(c: Case, op: str, gates: int, usual: list[str], **attrs: Any) -> None:
    c.opset = c.pick(9, 14, 22)
    direction = c.pick("forward", "reverse", "bidirectional")
    ways, (steps, batch, width, hidden) = 1 + (direction == "bidirectional"), c.sizes(4, 1, 3)
    inputs = [c.input([steps, batch, width])]
    inputs += [c.input([ways, gates * hidden, n], -1, 1) for n in (width, hidden)]
    inputs += [c.pick("", c.input([ways, 2 * gates * hidden]))]
    inputs += [c.pick("", c.feed(np.array(c.sizes(batch, 1, steps), np.int32)))]
    states = 1 + (op == "LSTM")
    inputs += [c.pick("", c.input([ways, batch, hidden])) for _ in range(states)]
    if op == "LSTM":
        inputs += [c.pick("", c.input([ways, 3 * hidden]))]
    if c.pick(True, False):
        attrs |= {"activations": [*usual[:-1], "LeakyRelu"] * ways, "activation_alpha": [0.25] * ways}
    if c.pick(True, False, False):
        attrs["clip"] = 0.75
    c.many(1 + states, op, *inputs, hidden_size=hidden, direction=direction, **attrs)


@form()
def rnn(c: Case) -> None:
    recurrent(c, "RNN", 1, ["Tanh"])


@form(2)
def gru(c: Case) -> None:
    recurrent(c, "GRU", 3, ["Sigmoid", "Tanh"], linear_before_reset=c.pick(0, 1))


@form(2)
def lstm(c: Case) -> None:
    recurrent(c, "LSTM", 4, ["Sigmoid", "Tanh", "Tanh"], input_forget=c.pick(0, 0, 1))


@form(0.5)
def local_functions(c: Case) -> None:
    c.opset = 18
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid("local", 1)]
    leak = helper.make_node("LeakyRelu", ["x"], ["t"])
    leak.attribute.append(AttributeProto(name="alpha", ref_attr_name="slope", type=AttributeProto.FLOAT))
    body = [leak, helper.make_node("Mul", ["t", "t"], ["y"])]
    default = [helper.make_attribute("slope", 0.5)]
    inner = helper.make_function("local", "Inner", ["x"], ["y"], body, opsets, attribute_protos=default)
    calls = [
        helper.make_node("Inner", ["x"], ["t"], domain="local", slope=0.25),
        helper.make_node("Inner", ["x"], ["u"], domain="local"),
        helper.make_node("Sub", ["t", "u"], ["y"]),
    ]
    c.functions = [inner, helper.make_function("local", "Outer", ["x"], ["y"], calls, opsets)]
    c.op("Outer", c.op("Outer", c.input([6]), domain="local"), domain="local")


def typed(c: Case, dtype: type) -> None:
    y = c.op("MatMul", c.feed(c.values([1, 5]).astype(dtype)), c.const(c.values([5, 3]), dtype))
    c.op("Tanh", c.op("Add", y, c.const(c.values([3]), dtype)))


@form(0.5)
def float16(c: Case) -> None:
    typed(c, np.float16)


@form(0.5)
def float64(c: Case) -> None:
    typed(c, np.float64)


@form(1.5)
def depthwise(c: Case) -> None:
    """Channels that fill the kernels' vectors, and that do not."""
    size, attrs = sliding(c, c.pick(1, 2))
    channels, each = c.pick(5, 8, 17), c.pick(1, 1, 2)
    x, w = c.input([1, channels, *size]), c.input([channels * each, 1, *attrs["kernel_shape"]])
    c.op("GlobalMaxPool", c.op("Conv", x, w, c.input([channels * each]), group=channels, **attrs))


@form()
def group_norms(c: Case) -> None:
    c.opset = 21
    groups = c.between(1, 3)
    channels = groups * c.between(2, 3)
    shape = [c.between(1, 2), channels, *c.sizes(c.between(1, 2), 2, 3)]
    x, scale, bias = c.input(shape), c.input([channels]), c.input([channels])
    c.op("GroupNormalization", x, scale, bias, num_groups=groups, epsilon=0.01)
    c.op("InstanceNormalization", x, scale, bias, epsilon=0.1)
    c.op("ReduceL1", x, c.const(c.axes(len(shape))))
    c.op("ReduceSumSquare", x, c.const(c.axes(len(shape))), keepdims=0)
    c.op("ArgMin", x, axis=c.between(-3, 2), select_last_index=c.pick(0, 1))


@form()
def indexing(c: Case) -> None:
    c.opset = 18
    shape = c.sizes(3, 2, 4)
    x, axis = c.input(shape), c.between(0, 2)
    order = np.argsort(c.rng.random(shape), axis)[:2, :2, :2] - c.pick(0, shape[axis])
    c.op("GatherElements", x, c.const(order), axis=axis)
    c.op("ScatterElements", x, c.const(order), c.input([2, 2, 2]), axis=axis - 3)
    c.op("GatherND", x, c.const([[[1, -1]], [[0, 1]]]))
    c.op("GatherND", x, c.const(c.rng.integers(-2, 2, [shape[0], 3, 1])), batch_dims=1)
    c.op("ScatterND", x, c.const([[-1, 0], [0, 1]]), c.input([2, shape[2]]))
    c.op("Trilu", x, c.const(c.between(-2, 2)), upper=c.pick(0, 1))
    best = c.op("ArgMax", x, axis=2)
    c.op("GatherND", c.input([4, 2]), best)
    c.op("OneHot", best, c.const(3), c.const([0.5, 2], np.float32), axis=c.between(-4, 3))


@form(0.5)
def einsum(c: Case) -> None:
    sizes = dict(zip("behio.", [*c.sizes(4, 2, 3), 8, 2]))
    for equation in ["bi,eio->beo", "bei,eio->beo", "be,beo->ob", "...ii->i...", "...hi,ie", "bi,ih,eh->be", "be,h->h"]:
        terms = equation.split("->")[0].replace("...", ".").split(",")
        c.op("Einsum", *(c.input([sizes[label] for label in term]) for term in terms), equation=equation)


@form(2)
def attention(c: Case) -> None:
    batch, groups, each = c.sizes(3, 1, 2)
    steps, width = c.sizes(2, 2, 3)
    attrs: dict[str, Any] = c.pick({}, {"scale": 0.3})
    shapes = [[batch, heads, steps, width] for heads in (groups * each, groups, groups)]
    if c.pick(True, False):
        shapes = [[batch, steps, shape[1] * width] for shape in shapes]
        attrs |= {"q_num_heads": groups * each, "kv_num_heads": groups}
    q, k, v = (c.input(shape) for shape in shapes)
    allowed = np.eye(steps, dtype=bool) | (c.rng.random([steps, steps]) < 0.5)
    c.op("Attention", q, k, v, is_causal=1, **attrs)
    c.op("Attention", q, k, v, c.const(allowed, bool), **attrs)
    c.op("Attention", q, k, v, c.const(np.where(allowed, 0.5, -np.inf), np.float32), **attrs)


@form(0.5)
def opset25(c: Case) -> None:
    c.opset = 25
    x, unit = c.input([19], -6, 6), c.input([19], -1, 1)
    c.op("Tan", c.op("Identity", x))
    c.op("Asin", unit)
    c.op("Acos", unit)


@form(0.5)
def swish(c: Case) -> None:
    c.opset = 24
    x = c.input([19], -6, 6)
    c.op("Swish", x)
    c.op("Swish", x, alpha=1.5)


@form()
def running(c: Case) -> None:
    c.opset = 18
    shape = c.shape()
    x, positive, axis = c.input(shape), c.input(shape, 0.1), c.between(-len(shape), len(shape) - 1)
    for exclusive in 0, 1:
        c.op("CumSum", x, c.const(axis), exclusive=exclusive, reverse=c.pick(0, 1))
    c.op("ReduceLogSumExp", x, c.const(c.axes(len(shape))), keepdims=c.pick(0, 1))
    c.op("ReduceLogSum", positive, c.const(c.axes(len(shape))))


@form()
def top_k(c: Case) -> None:
    c.opset = c.pick(11, 24)
    shape = c.sizes(c.between(1, 3), 2, 5)
    x, axis = c.input(shape), c.between(-len(shape), len(shape) - 1)
    values, indices = c.many(2, "TopK", x, c.const([c.between(1, shape[axis])]), axis=axis, largest=c.pick(0, 1))
    c.op("GatherElements", c.input([n + 1 for n in shape]), indices, axis=axis)
    c.op("ScatterElements", c.input(shape), indices, values, axis=axis)


@form(3)
def resize(c: Case) -> None:
    c.opset = 19
    shape = [*c.sizes(2, 1, 2), *c.sizes(2, 4, 7)]
    mode = c.pick("nearest", "linear", "cubic")
    transform = c.pick("half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "asymmetric", "align_corners")
    attrs: dict[str, Any] = {"mode": mode, "coordinate_transformation_mode": transform}
    if mode == "nearest":
        attrs["nearest_mode"] = c.pick("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
    else:
        attrs |= c.pick({}, {}, {"antialias": 1, "exclude_outside": 1})
    # ONNX Runtime rounds a scale that it derives from sizes, and so can miss a tie between two neighbours.
    if transform == "align_corners" or mode != "nearest" and c.pick(True, False):
        c.op("Resize", c.input(shape), "", "", c.const(shape[:2] + c.sizes(2, 2, 9)), **attrs)
    else:
        scales = [1, 1, c.pick(0.5, 0.75, 1.5, 2), c.pick(0.5, 1.25, 3)]
        c.op("Resize", c.input(shape), "", c.const(scales, np.float32), **attrs)


def early_resize(c: Case, op: str) -> None:
    x = c.input([1, 2, 3, 4])
    for mode in "nearest", "linear":
        scales = c.const([1, 1, c.pick(1.5, 2), c.pick(1, 3)], np.float32)
        c.op(op, x, scales, mode=mode)


@form(0.5)
def upsample(c: Case) -> None:
    c.opset = 9
    early_resize(c, "Upsample")


@form(0.5)
def resize10(c: Case) -> None:
    c.opset = 10
    early_resize(c, "Resize")


@form(2)
def conv_transpose(c: Case) -> None:
    c.opset = c.pick(11, 22)
    rank, groups, channels, maps = c.pick(1, 2, 2), c.pick(1, 1, 2), c.between(1, 5), c.between(1, 3)
    size, kernel, strides = c.sizes(rank, 3, 4), c.sizes(rank, 2, 4), c.sizes(rank, 1, 2)
    explicit = {
        "pads": c.sizes(2 * rank, 0, 1),
        "dilations": c.sizes(rank, 1, 2),
        "output_padding": [c.between(0, stride - 1) for stride in strides],
    }
    sized = {"output_shape": [(n - 1) * stride + k - c.between(0, 3) for n, stride, k in zip(size, strides, kernel)]}
    attrs: dict[str, Any] = c.pick(explicit, explicit, sized, {"auto_pad": c.pick("VALID", "SAME_UPPER", "SAME_LOWER")})
    x, w = c.input([c.pick(1, 2), groups * channels, *size]), c.input([groups * channels, maps, *kernel])
    c.op("ConvTranspose", x, w, *c.pick([], [c.input([groups * maps])]), group=groups, strides=strides, **attrs)


@form()
def branches(c: Case) -> None:
    c.opset = 18
    x = c.input([c.pick(1, 2), 3])

    def side(op: str, *inputs: str) -> GraphProto:
        result = helper.make_tensor_value_info(op, TensorProto.FLOAT, None)
        return helper.make_graph([helper.make_node(op, inputs, [op])], op, [], [result])

    single = c.op("Equal", c.op("Shape", x, end=1), c.const([1]))
    c.op("If", single, then_branch=side("Squeeze", x), else_branch=side("Neg", x))


@form(0.5)
def attention_cache(c: Case) -> None:
    q, k, v, past_k, past_v = (c.input([1, 2, steps, 3]) for steps in (2, 2, 2, 3, 3))
    c.many(4, "Attention", q, k, v, c.input([2, 5]), past_k, past_v, qk_matmul_output_mode=c.pick(0, 1, 3))
    c.op("Attention", q, k, v, softcap=0.5)
