package report

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"io"
	"os"

	xdraw "golang.org/x/image/draw"

	"lookglass/internal/picture"
)

// album reads a run's files, one at a time, so that a report's memory does not grow with them. It reads nothing outside the run's folder.
type album struct {
	root *os.Root
	// share is the bytes that an ordinary picture may take.
	share int
	// left counts down the pictures that are still allowed; it starts below 0 for any number.
	left int
}

func (a *album) read(name string, limit int64) []byte {
	file, err := a.root.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, limit))
	return data
}

// Text returns the start of a file.
func (a *album) Text(name string) string { return string(a.read(name, 64<<10)) }

// Room reports whether a further picture is allowed.
func (a *album) Room() bool { return a.left != 0 }

// Picture returns the attributes of an img, or "" if the file is missing. Unless it is exact, one over its share becomes a smaller JPEG.
func (a *album) Picture(name string, exact bool) template.HTMLAttr {
	data, kind := a.read(name, picture.MaxFileSize), "png"
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil || max(config.Width, config.Height) > picture.MaxSide {
		return ""
	}
	if a.left--; !exact && len(data) > a.share {
		if smaller := shrink(data, a.share); smaller != nil && len(smaller) < len(data) {
			data, kind = smaller, "jpeg"
		}
	}
	return template.HTMLAttr(fmt.Sprintf(`src="data:image/%s;base64,%s" width="%d" height="%d"`, kind, base64.StdEncoding.EncodeToString(data), config.Width, config.Height))
}

func shrink(data []byte, share int) []byte {
	whole, err := picture.Decode(data)
	if err != nil {
		return nil
	}
	// A screen full of text takes about a tenth of a byte for each pixel.
	width := 800
	for width < 1600 && width*width*10/16/10 < share {
		width += 160
	}
	if size := picture.Fit(whole.Bounds().Size(), image.Pt(width, 4*width)); size != whole.Bounds().Size() {
		small := image.NewRGBA(image.Rectangle{Max: size})
		xdraw.ApproxBiLinear.Scale(small, small.Rect, whole, whole.Bounds(), draw.Src, nil)
		whole = small
	}
	var out bytes.Buffer
	_ = jpeg.Encode(&out, whole, &jpeg.Options{Quality: 65}) // memory takes all that it is given
	return out.Bytes()
}
