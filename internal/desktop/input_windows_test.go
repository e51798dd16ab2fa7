package desktop

import (
	"image"
	"os"
	"testing"
)

func TestEveryPixelOfADesktopLeftOfThePrimaryIsReached(t *testing.T) {
	all := image.Rect(-3840, -200, 1920, 1960)
	for x := all.Min.X; x < all.Max.X; x++ {
		if n, _ := absolute(image.Pt(x, 0), all); n > 0xffff || all.Min.X+int(n)*all.Dx()>>16 != x {
			t.Fatalf("%d is sent as %d", x, n)
		}
	}
}

func TestEmojiIsSentAsBothItsHalves(t *testing.T) {
	if events, _ := (&system{}).runeEvents('😀'); len(events) != 4 || events[0].Code != 0xd83d || events[2].Code != 0xde00 {
		t.Errorf("got %v", events)
	}
}

func TestIntegrityLevelIsRead(t *testing.T) {
	if level := integrity(os.Getpid()); level != 0x2000 && level != 0x3000 {
		t.Errorf("this process has the level %#x, neither medium nor high", level)
	}
}
