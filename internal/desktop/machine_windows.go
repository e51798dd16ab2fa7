package desktop

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/lxn/win"
	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"lookglass/internal/process"
)

// Elevated reports whether this process runs as administrator.
func Elevated() bool { return windows.GetCurrentProcessToken().IsElevated() }

// SystemName is the system with its version.
func SystemName() string {
	v := windows.RtlGetVersion()
	return fmt.Sprintf("Windows %d.%d.%d", v.MajorVersion, v.MinorVersion, v.BuildNumber)
}

// Locale is the display language, as in zh-CN.
func Locale() string {
	if names, err := windows.GetUserPreferredUILanguages(windows.MUI_LANGUAGE_NAME); err == nil && len(names) > 0 {
		return names[0]
	}
	return "en-US"
}

func (*system) monitors() (list []Monitor) {
	for _, handle := range enumerate(func(callback uintptr) { call(enumDisplayMonitors, 0, 0, callback, 0) }) {
		info := win.MONITORINFO{CbSize: uint32(unsafe.Sizeof(win.MONITORINFO{}))}
		const effective, usualDPI = 0, 96
		x, y := uint32(usualDPI), uint32(usualDPI)
		call(getDpiForMonitor, handle, effective, uintptr(unsafe.Pointer(&x)), uintptr(unsafe.Pointer(&y)))
		if win.GetMonitorInfo(win.HMONITOR(handle), &info) {
			list = append(list, Monitor{rectangle(info.RcMonitor), int(x*100+usualDPI/2) / usualDPI, info.DwFlags&win.MONITORINFOF_PRIMARY != 0})
		}
	}
	if list == nil {
		list = []Monitor{{virtualScreen(), 100, true}}
	}
	return list
}

func (*system) dark() bool {
	key, err := registry.OpenKey(registry.CURRENT_USER, `Software\Microsoft\Windows\CurrentVersion\Themes\Personalize`, registry.QUERY_VALUE)
	if err != nil {
		return false
	}
	defer key.Close()
	light, _, err := key.GetIntegerValue("AppsUseLightTheme")
	return err == nil && light == 0
}

func (*system) colorDepth() int {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	screen := win.GetDC(0)
	defer win.ReleaseDC(0, screen)
	return int(win.GetDeviceCaps(screen, win.BITSPIXEL))
}

func desktopName(desktop uintptr) string {
	const byName = 2
	name := make([]uint16, 256)
	call(getUserObjectInformation, desktop, byName, uintptr(unsafe.Pointer(&name[0])), uintptr(2*len(name)), 0)
	return windows.UTF16ToString(name)
}

// sessionInfo is the start of WTSINFOEXW.
type sessionInfo struct {
	level, _, id, state uint32
	lock                int32
}

func (s *system) unavailable() string {
	const currentSession, infoEx, locked = 0xffffffff, 25, 0
	var info *sessionInfo
	var size uint32
	if call(wtsQuerySessionInformation, 0, currentSession, infoEx, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&size))) != 0 {
		session := *info
		windows.WTSFreeMemory(uintptr(unsafe.Pointer(info)))
		if session.state != windows.WTSActive {
			return "the session is disconnected, so Windows draws nothing"
		} else if session.lock == locked {
			return "the screen is locked"
		}
	}
	const readObjects = 1
	input := call(openInputDesktop, 0, 0, readObjects)
	if input != 0 {
		defer call(closeDesktop, input)
	}
	if input == 0 || desktopName(input) != desktopName(call(getThreadDesktop, uintptr(windows.GetCurrentThreadId()))) {
		return "another desktop has the input: the lock screen, a screen saver or a UAC prompt"
	}
	if process.SameName(s.foreground().Process(), "LockApp") {
		return "the screen is locked"
	}
	return ""
}
