package desktop

import "golang.org/x/sys/windows"

// The calls that neither lxn/win nor x/sys has.
var (
	user32   = windows.NewLazySystemDLL("user32.dll")
	kernel32 = windows.NewLazySystemDLL("kernel32.dll")
	gdi32    = windows.NewLazySystemDLL("gdi32.dll")

	closeDesktop                  = user32.NewProc("CloseDesktop")
	enumClipboardFormats          = user32.NewProc("EnumClipboardFormats")
	enumDisplayMonitors           = user32.NewProc("EnumDisplayMonitors")
	getAsyncKeyState              = user32.NewProc("GetAsyncKeyState")
	getClipboardOwner             = user32.NewProc("GetClipboardOwner")
	getDoubleClickTime            = user32.NewProc("GetDoubleClickTime")
	getLayeredWindowAttributes    = user32.NewProc("GetLayeredWindowAttributes")
	getOpenClipboardWindow        = user32.NewProc("GetOpenClipboardWindow")
	getMessage                    = user32.NewProc("GetMessageW")
	getThreadDesktop              = user32.NewProc("GetThreadDesktop")
	getTitleBarInfo               = user32.NewProc("GetTitleBarInfo")
	getUserObjectInformation      = user32.NewProc("GetUserObjectInformationW")
	internalGetWindowText         = user32.NewProc("InternalGetWindowText")
	mapVirtualKeyEx               = user32.NewProc("MapVirtualKeyExW")
	openInputDesktop              = user32.NewProc("OpenInputDesktop")
	registerClipboardFormat       = user32.NewProc("RegisterClipboardFormatW")
	registerHotKey                = user32.NewProc("RegisterHotKey")
	sendInput                     = user32.NewProc("SendInput")
	sendMessageTimeout            = user32.NewProc("SendMessageTimeoutW")
	setProcessDpiAwarenessContext = user32.NewProc("SetProcessDpiAwarenessContext")
	callNextHookEx                = user32.NewProc("CallNextHookEx")
	setWindowsHookEx              = user32.NewProc("SetWindowsHookExW")
	toUnicodeEx                   = user32.NewProc("ToUnicodeEx")
	unhookWindowsHookEx           = user32.NewProc("UnhookWindowsHookEx")
	unregisterHotKey              = user32.NewProc("UnregisterHotKey")
	updateLayeredWindow           = user32.NewProc("UpdateLayeredWindow")
	windowFromPoint               = user32.NewProc("WindowFromPoint") // lxn/win's passes the point as 32-bit code does
	vkKeyScanEx                   = user32.NewProc("VkKeyScanExW")

	globalSize              = kernel32.NewProc("GlobalSize")
	setThreadExecutionState = kernel32.NewProc("SetThreadExecutionState")

	getEnhMetaFileBits = gdi32.NewProc("GetEnhMetaFileBits")
	setEnhMetaFileBits = gdi32.NewProc("SetEnhMetaFileBits")

	immGetDefaultIMEWnd        = windows.NewLazySystemDLL("imm32.dll").NewProc("ImmGetDefaultIMEWnd")
	dwmFlush                   = windows.NewLazySystemDLL("dwmapi.dll").NewProc("DwmFlush")
	getDpiForMonitor           = windows.NewLazySystemDLL("shcore.dll").NewProc("GetDpiForMonitor")
	wtsQuerySessionInformation = windows.NewLazySystemDLL("wtsapi32.dll").NewProc("WTSQuerySessionInformationW")
)

// call returns the result alone, or 0 where this version of Windows lacks the call.
//
//go:uintptrescapes
func call(proc *windows.LazyProc, args ...uintptr) uintptr {
	if proc.Find() != nil {
		return 0
	}
	result, _, _ := proc.Call(args...)
	return result
}

// wide is for constant names, which hold no NUL.
func wide(name string) *uint16 {
	p, _ := windows.UTF16PtrFromString(name)
	return p
}
