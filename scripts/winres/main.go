// Command winres writes the object file that gives the Windows executables their manifest, icon and version.
package main

import (
	"bytes"
	"errors"
	"image/png"
	"log"
	"os"

	"github.com/tc-hib/winres"
	info "github.com/tc-hib/winres/version"

	"lookglass/assets"
	"lookglass/internal/atomicfile"
	"lookglass/internal/version"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: winres FILE.syso")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(path string) error {
	picture, err := png.Decode(bytes.NewReader(assets.Icon))
	if err != nil {
		return err
	}
	icon, err := winres.NewIconFromResizedImage(picture, nil)
	if err != nil {
		return err
	}
	var resources winres.ResourceSet
	errs := []error{resources.SetIcon(winres.ID(1), icon)}
	var details info.Info
	details.SetFileVersion(version.Number)
	details.SetProductVersion(version.Number)
	for key, value := range map[string]string{info.ProductName: "Lookglass", info.FileDescription: "Lookglass", info.LegalCopyright: "MIT licence"} {
		errs = append(errs, details.Set(info.LangDefault, key, value))
	}
	resources.SetVersionInfo(details)
	resources.SetManifest(winres.AppManifest{
		ExecutionLevel: winres.AsInvoker, DPIAwareness: winres.DPIPerMonitorV2, Compatibility: winres.Win10AndAbove,
		LongPathAware: true, UseCommonControlsV6: true,
	})
	var object bytes.Buffer
	if err := errors.Join(append(errs, resources.WriteObject(&object, winres.ArchAMD64))...); err != nil {
		return err
	}
	return atomicfile.Write(path, object.Bytes())
}
