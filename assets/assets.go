// Package assets holds the product's icon and its translations.
package assets

import "embed"

// Icon is a PNG of 256 by 256 pixels.
//
//go:embed icon.png
var Icon []byte

// Locales has locales/TAG.json, which maps keys to wording. All but English are model-translated.
//
//go:embed locales
var Locales embed.FS
