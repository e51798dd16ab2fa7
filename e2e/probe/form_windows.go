package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"unsafe"

	"github.com/lxn/win"
	"golang.org/x/sys/windows"
)

var cities = strings.Fields("Athens Berlin Cairo Dublin Geneva Hanoi Jakarta Kyoto Lisbon Madrid Nairobi Osaka Prague Quito Rome " +
	"Seoul Tunis Utrecht Vienna Warsaw Zurich")

var (
	controls = map[string]win.HWND{}
	clicked  = map[win.HWND]func(){}
	filled   bool
)

func px(length int32) int32 { return length * win.GetDeviceCaps(win.GetDC(0), win.LOGPIXELSX) / 96 }

func order(row int32) string { return fmt.Sprint("Order ", 4100+37*row) }

func send[T any](window win.HWND, message uint32, wParam uintptr, data *T) uintptr {
	result, _, _ := sendMessage.Call(uintptr(window), uintptr(message), wParam, uintptr(unsafe.Pointer(data)))
	return result
}

var sendMessage = windows.NewLazySystemDLL("user32.dll").NewProc("SendMessageW")

func textOf(name string) string {
	text := make([]uint16, 256)
	send(controls[name], win.WM_GETTEXT, uintptr(len(text)), &text[0])
	return windows.UTF16ToString(text)
}

func checked(name string) uintptr { return win.SendMessage(controls[name], win.BM_GETCHECK, 0, 0) }

func ask(window win.HWND) {
	log("asked")
	win.MessageBox(window, wide("Rate this program"), wide("Question"), win.MB_OK)
	log("answered")
}

func build(window win.HWND) {
	win.InitCommonControlsEx(&win.INITCOMMONCONTROLSEX{DwSize: 8, DwICC: win.ICC_LISTVIEW_CLASSES | win.ICC_PROGRESS_CLASS})
	face := win.LOGFONT{LfHeight: -px(12)}
	copy(face.LfFaceName[:], windows.StringToUTF16("Tahoma"))
	font := win.CreateFontIndirect(&face)
	add := func(class, text string, style uint32, x, y, w, h int32) win.HWND {
		var frame uint32
		if class == "EDIT" || class == "SysListView32" {
			frame = win.WS_EX_CLIENTEDGE
		}
		control := win.CreateWindowEx(frame, wide(class), wide(text), win.WS_CHILD|win.WS_VISIBLE|style, px(x), px(y), px(w), px(h), window, 0, 0, nil)
		win.SendMessage(control, win.WM_SETFONT, uintptr(font), 0)
		controls[text] = control
		return control
	}
	button := func(text string, x, y int32, click func()) {
		clicked[add("BUTTON", text, win.WS_TABSTOP, x, y, 88, 25)] = click
	}

	add("STATIC", "Name:", 0, 14, 17, 70, 16)
	controls["name"] = add("EDIT", "old name", win.WS_TABSTOP|win.ES_AUTOHSCROLL, 110, 14, 184, 22)
	add("STATIC", "Branch:", 0, 14, 49, 70, 16)
	controls["branch"] = add("COMBOBOX", "", win.WS_TABSTOP|win.WS_VSCROLL|win.CBS_DROPDOWNLIST|win.CBS_NOINTEGRALHEIGHT, 110, 46, 184, 150)
	for _, city := range cities {
		send(controls["branch"], win.CB_ADDSTRING, 0, wide(city))
	}
	win.SendMessage(controls["branch"], win.CB_SETCURSEL, 0, 0)
	add("STATIC", "Code:", 0, 14, 81, 70, 16)
	controls["code"] = add("EDIT", "", win.WS_TABSTOP|win.ES_AUTOHSCROLL|map[string]uint32{"password": win.ES_PASSWORD}[mode], 110, 78, 184, 22)
	refusePaste(controls["code"])
	add("BUTTON", "Gift wrap", win.BS_AUTOCHECKBOX, 14, 112, 90, 18)
	win.SendMessage(add("BUTTON", "Express", win.BS_AUTOCHECKBOX, 110, 112, 90, 18), win.BM_SETCHECK, 1, 0)
	win.SendMessage(add("BUTTON", "Small", win.BS_AUTORADIOBUTTON|win.WS_GROUP, 14, 138, 90, 18), win.BM_SETCHECK, 1, 0)
	add("BUTTON", "Large", win.BS_AUTORADIOBUTTON, 110, 138, 90, 18)
	for i, folder := range []string{"Inbox", "Archive"} {
		add("STATIC", folder, win.WS_GROUP, 14, 171+32*int32(i), 70, 16)
		button("Open", 110, 166+32*int32(i), func() { log("open %s", folder) })
	}
	button("Submit", 14, 234, func() {
		log("submit %s|%s|%s|%d%d%d", textOf("name"), textOf("branch"), textOf("code"), checked("Gift wrap"), checked("Express"), checked("Large"))
	})
	button("Prepare", 110, 234, func() {
		win.EnableWindow(controls["Continue"], false)
		win.SetTimer(window, enableTimer, 1500, 0)
	})
	button("Continue", 206, 234, func() { log("continue") })
	button("Ask", 14, 266, func() { ask(window) })
	button("Crash", 110, 266, func() { os.Exit(7) })
	button("Finish", 206, 266, func() { win.EnableWindow(controls["Continue"], false) })
	add("STATIC", "Basket", 0, 14, 304, 70, 16)
	add("STATIC", "Shelf", 0, 206, 304, 70, 16)
	if controls["bar"] = add("msctls_progress32", "", 0, 14, 332, 280, 12); mode == "busy" {
		win.SetTimer(window, progressTimer, 60, 0)
	}
	fillOrders(add("SysListView32", "", win.LVS_REPORT|win.LVS_SINGLESEL, 314, 14, 420, 330))
	win.SetFocus(controls["name"])
}

func refusePaste(edit win.HWND) {
	var original uintptr
	original = win.SetWindowLongPtr(edit, win.GWLP_WNDPROC, syscall.NewCallback(func(h win.HWND, message uint32, wParam, lParam uintptr) uintptr {
		if message == win.WM_PASTE {
			log("refused")
			return 0
		}
		return win.CallWindowProc(original, h, message, wParam, lParam)
	}))
}

func fillOrders(list win.HWND) {
	win.SendMessage(list, win.LVM_SETEXTENDEDLISTVIEWSTYLE, 0, win.LVS_EX_CHECKBOXES|win.LVS_EX_FULLROWSELECT)
	for i, heading := range []string{"Number", "City", "Amount"} {
		column := win.LVCOLUMN{Mask: win.LVCF_TEXT | win.LVCF_WIDTH | win.LVCF_FMT, Cx: px(130), PszText: wide(heading)}
		if heading == "Amount" {
			column.Fmt = win.LVCFMT_RIGHT
		}
		send(list, win.LVM_INSERTCOLUMN, uintptr(i), &column)
	}
	for row := range int32(60) {
		send(list, win.LVM_INSERTITEM, 0, &win.LVITEM{Mask: win.LVIF_TEXT, IItem: row, PszText: wide(order(row))})
		for i, text := range []string{cities[int(row)%len(cities)], fmt.Sprintf("%.2f", 12+83.7*float64(row))} {
			send(list, win.LVM_SETITEMTEXT, uintptr(row), &win.LVITEM{ISubItem: int32(i + 1), PszText: wide(text)})
		}
	}
	filled = true
}

const (
	enableTimer = iota + 1
	progressTimer
)

func pointer(window win.HWND, what string, lParam uintptr) {
	at := win.POINT{X: win.GET_X_LPARAM(lParam), Y: win.GET_Y_LPARAM(lParam)}
	win.ClientToScreen(window, &at)
	for _, name := range []string{"Basket", "Shelf"} {
		var r win.RECT
		if win.GetWindowRect(controls[name], &r); r.Left <= at.X && at.X < r.Right && r.Top <= at.Y && at.Y < r.Bottom {
			what += " " + name
		}
	}
	log("%s", what)
}

func notify(n *win.NMLISTVIEW) {
	const box, ticked = win.LVIS_STATEIMAGEMASK, 2 << 12
	switch {
	case n.Hdr.Code == win.NM_DBLCLK:
		log("activate %s", order(n.IItem))
	case n.Hdr.Code == win.NM_RCLICK:
		log("menu %s", order(n.IItem))
	case n.Hdr.Code == win.LVN_ITEMCHANGED && filled && (n.UNewState^n.UOldState)&box != 0:
		log("tick %s %d", order(n.IItem), n.UNewState&box/ticked)
	}
}

func formProc(window win.HWND, message uint32, wParam, lParam uintptr) uintptr {
	switch message {
	case win.WM_COMMAND:
		if click := clicked[win.HWND(lParam)]; click != nil && wParam>>16 == win.BN_CLICKED {
			click()
		}
	case win.WM_NOTIFY:
		notify(*(**win.NMLISTVIEW)(unsafe.Pointer(&lParam)))
		return 0
	case win.WM_LBUTTONDOWN:
		win.SetCapture(window)
		pointer(window, "down", lParam)
	case win.WM_LBUTTONUP:
		win.ReleaseCapture()
		pointer(window, "up", lParam)
	case win.WM_TIMER:
		if wParam == progressTimer {
			win.SendMessage(controls["bar"], win.PBM_STEPIT, 0, 0)
		} else {
			win.KillTimer(window, enableTimer)
			win.EnableWindow(controls["Continue"], true)
		}
	case win.WM_SETFOCUS:
		win.SetFocus(controls["name"])
	case win.WM_DESTROY:
		win.PostQuitMessage(0)
	}
	return win.DefWindowProc(window, message, wParam, lParam)
}
