package browser

import (
	"context"
	"io"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"lookglass/internal/har"
	"lookglass/internal/secret"
)

// Print implements dom.Browser.
func (b *browser) Print(ctx context.Context, html string, to io.Writer) error {
	opened, err := b.Open(ctx, &har.Log{Vault: secret.NewVault(nil)}, nil)
	if err != nil {
		return err
	}
	defer opened.Close(ctx)
	opened.Patience(5 * time.Minute)
	t, err := opened.(*session).current(ctx)
	if err == nil {
		err = proto.PageSetDocumentContent{FrameID: t.frameID, HTML: html}.Call(t.with(ctx))
	}
	if err != nil {
		return err
	}
	printed, err := proto.PagePrintToPDF{PrintBackground: true, PreferCSSPageSize: true, GenerateDocumentOutline: true, GenerateTaggedPDF: true}.Call(t.with(ctx))
	if err == nil {
		_, err = to.Write(printed.Data)
	}
	return err
}
