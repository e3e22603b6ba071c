"""The chooser that calls Python. It builds the View through CPython's own C functions.

It needs the GIL. If the call raises, the exception is left set and the batch ends at that game.
"""

import ctypes

import llvmlite.binding as llvm

from bench.game.call_limits import Mark
from bench.kernel.calling.callers import Call, write_callers
from bench.kernel.calling.python_callee import CALLEE
from bench.kernel.jit import native
from bench.kernel.jit.code import I1, I32, I64, POINTER, VOID, Branch, Code, Memory, Variable, Word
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
    "PyObject_Vectorcall": POINTER,
    "PySequence_Repeat": POINTER,
    "PyTuple_New": POINTER,
    "PyTuple_SetItem": I32,
    "PyType_GenericAlloc": POINTER,
    "Py_DecRef": VOID,
}
_TYPE_OFFSET = object.__basicsize__ - 8
_HASH_OFFSET = object.__basicsize__ + 8
_TUPLES_KEEP_THEIR_HASH = tuple.__basicsize__ > _HASH_OFFSET
"""From Python 3.14 on. A new one must say that it has none yet."""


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
    return _filled(_c_api("PyTuple_New", code.constant(len(items))), items)


def _filled(empty: Word, items: list[Word]) -> Word:
    code = empty.code
    for index, item in enumerate(items):
        code.store(code.offset(empty, tuple.__basicsize__ + index * tuple.__itemsize__), item)
    return empty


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


def _view_of(call: Call, view_type: Word) -> Word:
    code = call.code
    objects = [
        _seen_at(call) if name == "seen_at" else _as_object(code, call.field(name))
        for name in View._fields
    ]
    view = _c_api("PyType_GenericAlloc", view_type, code.constant(len(objects)))
    if _TUPLES_KEEP_THEIR_HASH:
        Memory(code.offset(view, _HASH_OFFSET), "i8").set(-1)
    return _filled(view, objects)


def _call_with(function: Memory, arguments: Memory, count: Word) -> Word:
    no_keywords = count.code.constant(None, POINTER)
    return _c_api(
        "PyObject_Vectorcall", function.follow("u1").pointer, arguments.pointer, count, no_keywords
    )


def _unless_it_raised(call: Call, result: Word) -> Branch:
    address = result.cast("ptrtoint", I64)
    with call.code.when(address.eq(0), likely=False):
        call.state.tolerated.set(0)
    return call.code.when(address, likely=True)


def _plain_offer(call: Call, callee: Memory, answer: Word) -> Word:
    """The offer of an `int` that names a card; or 0, if Python must settle the answer."""
    code = call.code
    offer = Variable(code.constant(0))
    if call.form.words == 1:
        is_an_int = Memory(code.offset(answer, _TYPE_OFFSET), "i8").get().eq(callee.int_type.get())
        is_in_time = call.state.mark.follow(Mark).was_interrupted.get().eq(0)
        with code.when(is_an_int & is_in_time & callee.settles_all.get().eq(0), likely=True):
            offer.set(_c_api("PyLong_AsUnsignedLongLongMask", answer) & call.view.table())
    return offer.get()


def _call_python(call: Call) -> None:
    code = call.code
    callee = call.callee.follow(CALLEE)
    view = _view_of(call, callee.view_type.follow("u1").pointer)
    code.store(callee.view.pointer, view)
    answer = call.marked(lambda: _call_with(callee.function, callee.view, callee.count.get()))
    with _unless_it_raised(call, answer):
        plain = _plain_offer(call, callee, answer)
        call.offer([plain])
        with code.when(plain.eq(0), likely=False):
            code.store(callee.answer.pointer, answer)
            offer = _call_with(callee.settle, callee.answer, code.constant(2))
            with _unless_it_raised(call, offer):
                call.offer(_words_of(offer, call.form.words))
        _c_api("Py_DecRef", answer)
    _c_api("Py_DecRef", view)
