package service

import (
	"fmt"
	"image"
	"os"
	"sync"

	"lookglass/internal/picture"
	"lookglass/internal/shape"
	"lookglass/internal/sight"
	"lookglass/vision"
)

// DiffRequest is two picture files to compare.
type DiffRequest struct {
	Files [2]string
	sight.Comparison
	// Out, if not "", is where the picture of the difference goes.
	Out string
}

// Diff compares two pictures.
func (s *Service) Diff(request DiffRequest) (sight.Difference, error) {
	var pictures [2]*image.NRGBA
	var errs [2]error
	var group sync.WaitGroup
	for i, file := range request.Files {
		group.Go(func() {
			var decoded image.Image
			if decoded, errs[i] = picture.Read(file); errs[i] == nil {
				pictures[i] = picture.Plain(decoded)
			}
		})
	}
	group.Wait()
	var problems shape.Problems
	for i, err := range errs {
		if err != nil {
			problems = append(problems, shape.FileProblem(request.Files[i], err))
		} else if sameFile(request.Out, request.Files[i]) {
			problems = append(problems, invalid("--out would overwrite "+request.Files[i], "name another file")...)
		}
	}
	if problems != nil {
		return sight.Difference{}, problems
	}
	if both := pictures[0].Rect.Union(pictures[1].Rect); sight.Area(both) > picture.MaxPixels {
		return sight.Difference{}, invalid(fmt.Sprintf("laid corner on corner the pictures are %dx%d, which is past the limit", both.Dx(), both.Dy()), "")
	}
	d := vision.Compare(pictures[0], pictures[1], request.Comparison)
	if request.Out != "" {
		if err := picture.Write(request.Out, vision.Paint(pictures[1], d, request.Masks)); err != nil {
			return d, invalid(err.Error(), "")
		}
	}
	return d, nil
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}
