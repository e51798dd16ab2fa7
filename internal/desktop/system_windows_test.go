package desktop

import (
	"testing"
	"time"

	"github.com/lxn/win"
)

func growStack(depth int) byte {
	var room [1024]byte
	if depth > 0 {
		room[depth%len(room)] = growStack(depth - 1)
	}
	return room[(depth+1)%len(room)]
}

func TestNoMessageIsLostWhenACallbackMovesTheStack(t *testing.T) {
	s, err := openSystem()
	if err != nil {
		t.Fatal(err)
	}
	// A message that is sent, not posted, is handled inside GetMessage.
	s.tasks <- func() { growStack(1000) }
	win.SendMessage(s.window, wmTask, 0, 0)
	done := make(chan struct{})
	go s.do(func() { close(done) })
	select {
	case <-done:
		s.close()
	case <-time.After(20 * time.Second):
		t.Fatal("the task that was posted next never ran")
	}
}
