"""A worker's own side: it does one job after another, until it is idle or orphaned."""

from __future__ import annotations

import gc
import os
import pickle
import signal
import socket
import sys
import time
import warnings
from io import BytesIO
from threading import Thread

from .. import limits
from ..data.payload import Payload
from ..errors import ConversionError, FileContentError, LimitError
from .protocol import GREETING, IDLE_SECONDS, Order, Outcome, OutcomePacker, Unpacker

_RECURSION_LIMIT = 10_000  # libxml2 takes elements nested 2,048 deep
_GRACE_SECONDS = 10


def serve(caller: int, descriptor: int) -> None:
    if sys.platform == "win32":
        os.write(1, b"\n%b%d\n" % (GREETING, os.getpid()))
        os.dup2(2, 1)  # nobody reads what follows
        channel = socket.fromshare(sys.stdin.buffer.read())
    else:
        import resource

        channel = socket.socket(fileno=descriptor)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold the user's file
        Thread(target=_leave_with, args=(caller,), daemon=True).start()
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.set_threshold(50_000)  # readers make many small values and few cycles
    incoming = channel.makefile("rb")
    held: dict[int, Payload] = {}
    while _is_asked(channel):
        order: Order = pickle.load(incoming)
        held = {number: new or held[number] for number, new in order.payloads.items()}
        vars(limits).update(order.limits)
        _set_alarm(limits.MAX_SECONDS + _GRACE_SECONDS)
        OutcomePacker(reply := BytesIO(), held).dump(_outcome(order, held))
        _set_alarm(0)
        channel.sendall(reply.getbuffer())
        del order, reply


def _is_asked(channel: socket.socket) -> bool:
    channel.settimeout(IDLE_SECONDS + _GRACE_SECONDS)  # as a rule, the caller stops it first
    try:
        return bool(channel.recv(1, socket.MSG_PEEK))
    except TimeoutError:
        return False
    finally:
        channel.settimeout(None)


def _leave_with(caller: int) -> None:
    while os.getppid() == caller:
        time.sleep(0.5)
    os._exit(1)


def _set_alarm(seconds: float) -> None:
    """It ends an orphan even while a library holds the interpreter's lock."""
    if sys.platform != "win32":
        signal.alarm(int(min(seconds, 2**31 - 1)))


def _outcome(order: Order, held: dict[int, Payload]) -> Outcome:
    try:
        return Outcome(Unpacker(BytesIO(order.job), held).load()())
    except FileContentError as error:
        return Outcome(error=error)
    except MemoryError:
        return Outcome(error=LimitError("converting it takes more memory than there is"))
    except RecursionError:
        return Outcome(error=LimitError("its parts are nested too deeply"))
    except Exception as error:  # ours or a library's: the caller is told, and this worker goes on
        cause = _without_content(error)
        reason = f"converting it failed, though it may be sound ({type(error).__name__}"
        return Outcome(error=ConversionError(f"{reason}: {cause})"), cause=cause)


def _without_content(error: Exception) -> Exception:
    """The error with its traceback, and with its message only if that cannot quote the file."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    kind = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
    cause: Exception
    if isinstance(error, OSError) and error.errno:
        cause = OSError(error.errno, os.strerror(error.errno))
    elif isinstance(error, ImportError | NameError):
        cause = kind(str(error))
    else:
        place = f"in {frames[-1].name}, {os.path.basename(frames[-1].filename)}:{frames[-1].lineno}"
        cause = ValueError(place) if isinstance(error, UnicodeError) else kind(place)
    cause.add_note("In the worker:\n" + "".join(traceback.format_list(frames[-12:])))
    return cause
