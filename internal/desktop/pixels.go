package desktop

import "encoding/binary"

// fromBGRX fills dst with opaque RGBA from the order that both systems deliver.
func fromBGRX(dst, src []byte) {
	const (
		green = 0x0000ff00_0000ff00
		low   = 0x000000ff_000000ff
		alpha = 0xff000000_ff000000
	)
	src = src[:len(dst)]
	for ; len(dst) >= 8 && len(src) >= 8; dst, src = dst[8:], src[8:] {
		two := binary.LittleEndian.Uint64(src)
		binary.LittleEndian.PutUint64(dst, two&green|two&low<<16|two>>16&low|alpha)
	}
	if len(dst) == 4 {
		dst[0], dst[1], dst[2], dst[3] = src[2], src[1], src[0], 0xff
	}
}
