"""The chooser that calls Python. It builds the View's fields through CPython's own C functions.

It needs the GIL. If the call raises, the exception is left set and the batch ends at that game.
"""

import ctypes

import llvmlite.binding as llvm

from bench.kernel.calling.callers import Call, write_callers
from bench.kernel.jit import native
from bench.kernel.jit.code import I1, I32, I64, POINTER, VOID, Code, Word
from bench.kernel.lanes.layout import Form
from bench.kernel.lanes.views import Field
from groundwork.notices import Notify
from strategies import View

_RESULT_TYPES = {
    "PyBool_FromLong": POINTER,
    "PyFloat_FromDouble": POINTER,
    "PyLong_AsUnsignedLongLongMask": I64,
    "PyLong_FromLongLong": POINTER,
    "PyLong_FromUnsignedLongLong": POINTER,
    "PyNumber_Lshift": POINTER,
    "PyNumber_Or": POINTER,
    "PyNumber_Rshift": POINTER,
    "PyObject_CallOneArg": POINTER,
    "PySequence_Repeat": POINTER,
    "PyTuple_New": POINTER,
    "PyTuple_SetItem": I32,
    "Py_DecRef": VOID,
}


def load_python_caller(form: Form, notify: Notify) -> native.Loaded:
    for name in _RESULT_TYPES:
        address = ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value
        llvm.add_symbol(name, address)
    return native.load(("python", form), lambda _: write_callers(form, _call_python), notify)


def _c_api(name: str, *arguments: Word) -> Word:
    return arguments[0].code.call(name, _RESULT_TYPES[name], *arguments)


def _combine(operation: str, one: Word, other: Word) -> Word:
    """An operator on two objects, both of which it uses up."""
    result = _c_api(operation, one, other)
    _c_api("Py_DecRef", one)
    _c_api("Py_DecRef", other)
    return result


def _integer(word: Word) -> Word:
    return _c_api("PyLong_FromLongLong", word)


def _as_tuple(code: Code, items: list[Word]) -> Word:
    """A tuple of objects, which it uses up."""
    made = _c_api("PyTuple_New", code.constant(len(items)))
    for index, item in enumerate(items):
        _c_api("PyTuple_SetItem", made, code.constant(index), item)
    return made


def _as_object(code: Code, field: Field) -> Word:
    if isinstance(field, list):
        return _as_tuple(code, [_as_object(code, word) for word in field])
    if not isinstance(field, Word):
        field = code.constant(field, I1 if isinstance(field, bool) else I64)
    if field.is_real:
        return _c_api("PyFloat_FromDouble", field)
    if field.type == I1:
        return _c_api("PyBool_FromLong", field.to(I64))
    if field.type.width <= 64:
        return _integer(field.to(I64))
    high = _combine("PyNumber_Lshift", _integer((field >> 64).to(I64)), _integer(code.constant(64)))
    return _combine("PyNumber_Or", high, _c_api("PyLong_FromUnsignedLongLong", field.to(I64)))


def _seen_at(call: Call) -> Word:
    """That field, as a tuple. Most positions hold -1, which CPython repeats fastest."""
    code = call.code
    never = _as_tuple(code, [_integer(code.constant(-1))])
    times = _c_api("PySequence_Repeat", never, call.cards)
    _c_api("Py_DecRef", never)
    for position in code.each_bit(call.view.remembered()):
        _c_api("PyTuple_SetItem", times, position, _integer(call.seen_at(position)))
    return times


def _words_of(offer: Word, count: int) -> list[Word]:
    """The 64-bit words of a Python integer, which this uses up."""
    words = [_c_api("PyLong_AsUnsignedLongLongMask", offer)]
    if count == 1:
        _c_api("Py_DecRef", offer)
        return words
    rest = _combine("PyNumber_Rshift", offer, _integer(offer.code.constant(64)))
    return words + _words_of(rest, count - 1)


def _call_python(call: Call) -> None:
    code = call.code
    objects = [
        _seen_at(call) if name == "seen_at" else _as_object(code, call.field(name))
        for name in View._fields
    ]
    fields = _as_tuple(code, objects)
    callee = call.callee.follow("u1").pointer
    offer = call.marked(lambda: _c_api("PyObject_CallOneArg", callee, fields))
    _c_api("Py_DecRef", fields)
    with code.either(offer.cast("ptrtoint", I64)) as (answered, raised):
        with answered:
            call.offer(_words_of(offer, call.form.words))
        with raised:
            call.state.tolerated.set(0)
