package desktop

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf16"
	"unsafe"

	"github.com/lxn/win"
	"golang.org/x/sys/windows"

	"lookglass/internal/pause"
	"lookglass/internal/textfile"
)

// withClipboard runs use with the clipboard open, waiting while another program has it.
func (s *system) withClipboard(ctx context.Context, use func()) error {
	opened := pause.Until(ctx, clipboardWait, func() (opened bool) {
		s.do(func() {
			if opened = win.OpenClipboard(s.window); opened {
				defer win.CloseClipboard()
				use()
			}
		})
		return opened
	})
	return choose(opened, nil, ErrClipboardBusy)
}

func format(name string) uint32 {
	return uint32(call(registerClipboardFormat, uintptr(unsafe.Pointer(wide(name)))))
}

// unlisted keeps content out of the clipboard's history, the cloud clipboard and well-behaved monitors.
func unlisted() clip {
	return clip{Format: format("ExcludeClipboardContentFromMonitorProcessing"), Data: make([]byte, 4)}
}

// copyable leaves out formats that are handles, or that point into the program which copied.
// Windows makes a bitmap and a metafile picture again from their siblings.
func copyable(f uint32) bool {
	const firstPrivate, lastObject = 0x200, 0x3ff
	return (f < firstPrivate || f > lastObject) && !slices.Contains([]uint32{
		win.CF_BITMAP, win.CF_METAFILEPICT, win.CF_PALETTE, win.CF_OWNERDISPLAY, win.CF_DSPBITMAP, win.CF_DSPMETAFILEPICT,
		win.CF_DSPENHMETAFILE, format("DataObject"), format("Ole Private Data"),
	}, f)
}

func read(f uint32) []byte {
	handle := win.GetClipboardData(f)
	if handle == 0 {
		return nil
	}
	if f == win.CF_ENHMETAFILE {
		data := make([]byte, 1+uint32(call(getEnhMetaFileBits, uintptr(handle), 0, 0)))
		return data[:uint32(call(getEnhMetaFileBits, uintptr(handle), uintptr(len(data)), uintptr(unsafe.Pointer(&data[0]))))]
	}
	memory := win.GlobalLock(win.HGLOBAL(handle))
	if memory == nil {
		return nil
	}
	defer win.GlobalUnlock(win.HGLOBAL(handle))
	return bytes.Clone(unsafe.Slice((*byte)(memory), call(globalSize, uintptr(handle))))
}

func write(c clip) {
	if c.Format == win.CF_ENHMETAFILE {
		win.SetClipboardData(c.Format, win.HANDLE(call(setEnhMetaFileBits, uintptr(len(c.Data)), uintptr(unsafe.Pointer(&c.Data[0])))))
		return
	}
	handle := win.GlobalAlloc(win.GMEM_MOVEABLE, uintptr(len(c.Data)))
	if memory := win.GlobalLock(handle); memory != nil {
		copy(unsafe.Slice((*byte)(memory), len(c.Data)), c.Data)
		win.GlobalUnlock(handle)
	}
	if win.SetClipboardData(c.Format, win.HANDLE(handle)) == 0 {
		win.GlobalFree(handle)
	}
}

func (s *system) saveClipboard(ctx context.Context) (clips []clip, err error) {
	err = s.withClipboard(ctx, func() {
		for f := uint32(call(enumClipboardFormats, 0)); f != 0 && ctx.Err() == nil; f = uint32(call(enumClipboardFormats, uintptr(f))) {
			if !copyable(f) {
				continue
			}
			if data := read(f); len(data) > 0 {
				clips = append(clips, clip{Format: f, Data: data})
			}
		}
	})
	return clips, cmp.Or(context.Cause(ctx), err)
}

// restoreClipboard calls released once the content no longer depends on this process.
func (s *system) restoreClipboard(clips []clip, released func()) error {
	err := s.withClipboard(context.Background(), func() {
		s.offered, s.readers = nil, nil
		win.EmptyClipboard()
		for _, c := range clips {
			write(c)
		}
		if len(clips) > 0 {
			write(unlisted()) // it is in the history already
		}
	})
	if err == nil {
		released()
	}
	return err
}

// offerText promises the text and hands it over when it is asked for, which shows that a paste was taken.
func (s *system) offerText(ctx context.Context, text string) (<-chan int, error) {
	units := utf16.Encode([]rune(strings.ReplaceAll(textfile.Lines(text), "\n", "\r\n") + "\x00"))
	data, _ := binary.Append(nil, binary.LittleEndian, units)
	readers := make(chan int, 16)
	err := s.withClipboard(ctx, func() {
		s.offered, s.readers = data, readers
		win.EmptyClipboard()
		write(unlisted())
		win.SetClipboardData(win.CF_UNICODETEXT, 0)
	})
	if err == nil && win.HWND(call(getClipboardOwner)) != s.window {
		err = ErrClipboardBusy
	}
	return readers, err
}

func (s *system) render() {
	if s.offered != nil {
		write(clip{Format: win.CF_UNICODETEXT, Data: s.offered})
		offer(s.readers, pidOf(win.HWND(call(getOpenClipboardWindow))))
	}
}

func (s *system) clipboardText(ctx context.Context) (text string, err error) {
	err = s.withClipboard(ctx, func() {
		data := read(win.CF_UNICODETEXT)
		units := make([]uint16, len(data)/2)
		_, _ = binary.Decode(data, binary.LittleEndian, units)
		text = windows.UTF16ToString(units)
	})
	return text, err
}
