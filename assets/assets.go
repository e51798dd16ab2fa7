// Package assets holds the product's icon.
package assets

import _ "embed"

// Icon is a PNG of 256 by 256 pixels.
//
//go:embed icon.png
var Icon []byte
