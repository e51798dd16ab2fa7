package report

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// zip holds the run's folder, the HTML report, and a list of sums as "sha256sum -c" reads it.
func (r Report) zip(to io.Writer) error {
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	archive := zip.NewWriter(to)
	var sums strings.Builder
	add := func(name string, changed time.Time, fill func(io.Writer) error) error {
		header := &zip.FileHeader{Name: path.Join(r.ID, name), Modified: changed, Method: zip.Deflate}
		if slices.Contains([]string{".png", ".avi", ".pdf"}, path.Ext(name)) {
			header.Method = zip.Store
		}
		sum := sha256.New()
		file, err := archive.CreateHeader(header)
		if err == nil {
			err = fill(io.MultiWriter(file, sum))
		}
		if escaped := strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(name); escaped != name {
			fmt.Fprintf(&sums, "\\%x  %s\n", sum.Sum(nil), escaped)
		} else {
			fmt.Fprintf(&sums, "%x  %s\n", sum.Sum(nil), name)
		}
		return err
	}
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		// The run's lock and half-written files start with a dot.
		if err != nil || !entry.Type().IsRegular() || name[0] == '.' || slices.Contains([]string{htmlFile, zipFile, sumsFile}, name) {
			return err
		}
		file, err := root.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return err
		}
		return add(name, info.ModTime(), func(w io.Writer) error { _, err := io.Copy(w, file); return err })
	})
	if err == nil {
		err = add(htmlFile, time.Now(), r.html)
	}
	if all := sums.String(); err == nil {
		err = add(sumsFile, time.Now(), func(w io.Writer) error { _, err := io.WriteString(w, all); return err })
	}
	if err != nil {
		return err
	}
	return archive.Close()
}

const sumsFile = "SHA256SUMS"
