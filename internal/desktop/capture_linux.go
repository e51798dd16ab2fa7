package desktop

import (
	"fmt"
	"image"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sys/unix"
)

// sharedMemory is where the server puts frames, which spares sending them through the socket.
type sharedMemory struct {
	segment  shm.Seg
	data     []byte
	unusable bool // as with a server on another machine
}

func (s *system) capture(into *image.RGBA) error {
	r := into.Rect
	data, err := s.frame(int16(r.Min.X), int16(r.Min.Y), uint16(r.Dx()), uint16(r.Dy()))
	if err != nil {
		return err
	}
	switch depth := s.screen.RootDepth; {
	case (depth == 24 || depth == 32) && len(data) >= len(into.Pix):
		fromBGRX(into.Pix, data)
	case depth == 16:
		stride := xgb.Pad(2 * r.Dx())
		for i := range r.Dx() * r.Dy() {
			v := uint32(xgb.Get16(data[i/r.Dx()*stride+i%r.Dx()*2:]))
			copy(into.Pix[4*i:], []byte{byte(v >> 11 * 255 / 31), byte(v >> 5 & 63 * 255 / 63), byte(v & 31 * 255 / 31), 0xff})
		}
	default:
		return fmt.Errorf("its colour depth is %d bits; use 16, 24 or 32", depth)
	}
	return nil
}

func (s *system) frame(x, y int16, width, height uint16) ([]byte, error) {
	const allPlanes = 0xffffffff
	root := xproto.Drawable(s.root)
	if s.reserveShared(4 * int(width) * int(height)) {
		reply, err := shm.GetImage(s.conn, root, x, y, width, height, allPlanes, xproto.ImageFormatZPixmap, s.shared.segment, 0).Reply()
		if err == nil && reply != nil {
			return s.shared.data[:reply.Size], nil
		}
	}
	reply, err := xproto.GetImage(s.conn, xproto.ImageFormatZPixmap, root, x, y, width, height, allPlanes).Reply()
	if err != nil {
		return nil, err
	} else if reply == nil {
		return nil, errDisplayGone
	}
	return reply.Data, nil
}

func (s *system) reserveShared(size int) bool {
	if s.shared.unusable || len(s.shared.data) >= size {
		return !s.shared.unusable
	}
	s.releaseShared()
	s.shared.unusable = true
	// A server on another machine would attach whatever segment has that number there.
	if s.pidOf(s.own) != unix.Getpid() {
		return false
	}
	id, err := unix.SysvShmGet(unix.IPC_PRIVATE, size, unix.IPC_CREAT|0o600)
	if err != nil {
		return false
	}
	s.shared.data, err = unix.SysvShmAttach(id, 0, 0)
	_, _ = unix.SysvShmCtl(id, unix.IPC_RMID, nil) // it then goes with its last user, even after a kill
	if err == nil {
		s.shared.segment, err = shm.NewSegId(s.conn)
	}
	s.shared.unusable = err != nil || shm.AttachChecked(s.conn, s.shared.segment, uint32(id), false).Check() != nil
	return !s.shared.unusable
}

func (s *system) releaseShared() {
	if s.shared.data != nil {
		shm.Detach(s.conn, s.shared.segment)
		_ = unix.SysvShmDetach(s.shared.data)
		s.shared.data = nil
	}
}
