// Lookglass replays desktop test cases by sight, and keeps evidence for every verdict.
package main

import (
	"os"

	"lookglass/app"
)

func main() { os.Exit(app.Main()) }
