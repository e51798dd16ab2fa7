// Command corpus makes look-ups whose right answers are known, and scores recognition on them.
//
//	corpus generate tuning[2-4]|fresh DIR
//	corpus score DIR [KIND or ID...]
//
// Chromium draws the pages, and the true rectangles come from their DOM.
package main

import (
	"log"
	"os"
)

// pages takes in each theme and font at each scale, up and down.
const pages = 12

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 3 && args[0] == "generate" && sets[args[1]].seed != 0:
		err = generate(sets[args[1]], pages, args[2])
	case len(args) >= 2 && args[0] == "score":
		err = score(args[1], args[2:])
	default:
		log.Fatal("usage: corpus generate tuning[2-4]|fresh DIR, or corpus score DIR [KIND or ID...]")
	}
	if err != nil {
		log.Fatal(err)
	}
}
