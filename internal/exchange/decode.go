package exchange

import (
	"bufio"
	"io"
	"net/http"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// decoded reads up to limit bytes of a body. Go itself would decode only gzip, only when it had asked
// for that, and would then hide the header from the case's checks.
func decoded(r *http.Response, limit int64) (body []byte, err error) {
	raw := bufio.NewReader(r.Body)
	if _, err := raw.Peek(1); err == io.EOF {
		return nil, nil
	}
	var plain io.Reader
	switch encoding := strings.ToLower(r.Header.Get("Content-Encoding")); encoding {
	case "", "identity", "utf-8": // some servers put their charset there
		plain = raw
	case "gzip", "x-gzip":
		plain, err = gzip.NewReader(raw)
	case "deflate":
		plain, err = zlib.NewReader(raw)
	case "br":
		plain = brotli.NewReader(raw)
	case "zstd":
		plain, err = zstd.NewReader(raw, zstd.WithDecoderConcurrency(1)) // which starts no goroutine
	default:
		err = &Failure{Unreadable, "the body is encoded as " + encoding + ", which Lookglass cannot decode"}
	}
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(plain, limit))
}
