package match

import (
	"fmt"
	"os"
	"time"
)

var tracing = os.Getenv("TRACE") != ""

func trace(format string, args ...any) {
	if tracing {
		fmt.Fprintf(os.Stderr, fmt.Sprintf("%7.1f ", float64(time.Now().UnixMicro()%1000000)/1000)+format+"\n", args...)
	}
}
