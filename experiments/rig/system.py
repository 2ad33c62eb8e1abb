"""What has to be asked of each operating system in its own way."""

import ctypes
import hashlib
import importlib.util
import os
import platform
import sys
from pathlib import Path

from dotlab.errors import InputError

INPUT_MONITORING = (
    "On macOS, open System Settings > Privacy & Security > Input Monitoring, allow the program that starts dotlab "
    "(such as Terminal), and start that program again."
)
_PER_MONITOR_AWARE = 2
_PER_MONITOR_AWARE_V2 = -4
_NATIVE_MODE = 0x02000000


def has_screen() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY"))


def require_psychopy() -> None:
    if importlib.util.find_spec("psychopy") is None:
        raise InputError(
            f"Sessions, the rig check and the dialog need PsychoPy, which this Python {platform.python_version()} "
            "does not have. In a clone of dotlab, run `.ci/bootstrap.py install` with Python 3.14. "
            "Every other command works here."
        )


def use_physical_pixels() -> None:
    """Unless it is told before the first window opens, Windows stretches the picture by its scaling setting."""
    if sys.platform == "win32":
        # This is also what Qt asks for, so the dialog and the command line see the same screen.
        ctypes.windll.user32.SetProcessDpiAwarenessContext(ctypes.c_void_p(_PER_MONITOR_AWARE_V2))
        # From before Windows 10 1703. It does nothing once the first call has worked.
        ctypes.windll.shcore.SetProcessDpiAwareness(_PER_MONITOR_AWARE)


def scaling_problem(handle: object, size_px: tuple[int, int], size_points: tuple[int, int]) -> str | None:
    """Why the pixels of this pyglet window are not the monitor's own, if they are not."""
    if sys.platform == "win32":
        awareness = ctypes.c_int()
        ctypes.windll.shcore.GetProcessDpiAwareness(None, ctypes.byref(awareness))
        if awareness.value != _PER_MONITOR_AWARE:
            return (
                "Windows is set to scale Python's windows, which would stretch the stimuli. In the properties of "
                "python.exe, under Compatibility, turn off the high DPI override."
            )
    if sys.platform == "darwin" and size_px != size_points:
        import Quartz

        native = {
            (Quartz.CGDisplayModeGetPixelWidth(mode), Quartz.CGDisplayModeGetPixelHeight(mode))
            for mode in Quartz.CGDisplayCopyAllDisplayModes(handle.screen._cg_display_id, None)
            if Quartz.CGDisplayModeGetIOFlags(mode) & _NATIVE_MODE
        }
        if native and size_px not in native:
            width, height = max(native)
            return (
                f"macOS resamples the picture to the panel's {width} × {height} pixels. Under System Settings > "
                f"Displays, choose {width // 2} × {height // 2} or {width} × {height}."
            )
    return None


def is_behind(handle: object) -> bool:
    """Windows can open a pyglet window behind another program, and then sends it no word of that."""
    if sys.platform == "win32":
        in_front = ctypes.WINFUNCTYPE(ctypes.c_void_p)(("GetForegroundWindow", ctypes.windll.user32))
        return in_front() != handle._hwnd
    return False


def computer_id() -> str:
    """It outlasts a change of name, which a Mac makes with each network."""
    return _hashed(_machine_id() or platform.node())


def computer_name_id() -> str:
    return _hashed(platform.node())


def _hashed(name: str) -> str:
    """Data get shared, and should not name the lab's computers."""
    return hashlib.sha256(name.encode()).hexdigest()[:12]


def _machine_id() -> str:
    if sys.platform == "win32":
        import winreg

        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, r"SOFTWARE\Microsoft\Cryptography") as key:
            return winreg.QueryValueEx(key, "MachineGuid")[0]
    if sys.platform == "darwin":
        uuid, wait = ctypes.create_string_buffer(16), (ctypes.c_long * 2)(5, 0)
        return "" if ctypes.CDLL(None).gethostuuid(uuid, wait) else uuid.raw.hex()
    files = Path("/etc/machine-id"), Path("/var/lib/dbus/machine-id")
    return next((file.read_text().strip() for file in files if file.exists()), "")
