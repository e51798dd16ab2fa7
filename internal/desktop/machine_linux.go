package desktop

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/randr"
	"github.com/jezek/xgb/xproto"
)

// Elevated reports whether this process runs as root.
func Elevated() bool { return os.Geteuid() == 0 }

// SystemName is the system with its version.
func SystemName() string {
	release, _ := os.ReadFile("/etc/os-release")
	_, name, _ := strings.Cut(string(release), "PRETTY_NAME=")
	name, _, _ = strings.Cut(name, "\n")
	return cmp.Or(strings.Trim(name, `"'`), "Linux")
}

// Locale is the display language, as in zh-CN.
func Locale() string {
	name, _, _ := strings.Cut(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG")), ".")
	if name, _, _ = strings.Cut(name, "@"); name == "" || name == "C" || name == "POSIX" {
		return "en-US"
	}
	return strings.ReplaceAll(name, "_", "-")
}

func (s *system) monitors() []Monitor {
	var list []Monitor
	scale := s.scale()
	if s.hasRandr {
		if resources, err := randr.GetScreenResourcesCurrent(s.conn, s.root).Reply(); err == nil && resources != nil {
			primary, _ := randr.GetOutputPrimary(s.conn, s.root).Reply()
			for _, crtc := range resources.Crtcs {
				if c, err := randr.GetCrtcInfo(s.conn, crtc, resources.ConfigTimestamp).Reply(); err == nil && c != nil && c.Width > 0 {
					list = append(list, Monitor{
						Bounds: image.Rect(0, 0, int(c.Width), int(c.Height)).Add(image.Pt(int(c.X), int(c.Y))), Scale: scale,
						Primary: primary != nil && slices.Contains(c.Outputs, primary.Output),
					})
				}
			}
		}
	}
	if list == nil {
		list = []Monitor{{Bounds: image.Rect(0, 0, int(s.screen.WidthInPixels), int(s.screen.HeightInPixels)), Scale: scale}}
	}
	if !slices.ContainsFunc(list, func(m Monitor) bool { return m.Primary }) {
		list[0].Primary = true
	}
	return list
}

var xftDPI = regexp.MustCompile(`(?m)^Xft\.dpi:\s*([0-9.]+)`)

// scale follows the settings that toolkits follow. X11 has one for all monitors.
func (s *system) scale() int {
	const usualDPI = 96
	number := func(text string) float64 {
		v, _ := strconv.ParseFloat(text, 64)
		return max(v, 0)
	}
	factor := number(s.xsettings()["Xft/DPI"]) / 1024 / usualDPI
	if m := xftDPI.FindSubmatch(s.property(s.root, "RESOURCE_MANAGER")()); factor == 0 && m != nil {
		factor = number(string(m[1])) / usualDPI
	}
	if factor == 0 {
		factor = cmp.Or(number(os.Getenv("GDK_SCALE")), 1) * cmp.Or(number(os.Getenv("GDK_DPI_SCALE")), 1)
	}
	return int(math.Round(100 * factor))
}

var preferDark = regexp.MustCompile(`(?mi)^\s*(gtk-application-prefer-dark-theme\s*=\s*(1|true)|gtk-theme-name\s*=.*dark)`)

func (s *system) dark() bool {
	if theme := cmp.Or(os.Getenv("GTK_THEME"), s.xsettings()["Net/ThemeName"]); theme != "" {
		return strings.Contains(strings.ToLower(theme), "dark")
	}
	config, _ := os.UserConfigDir()
	settings, _ := os.ReadFile(filepath.Join(config, "gtk-3.0", "settings.ini"))
	return preferDark.Match(settings)
}

func (s *system) xsettings() map[string]string {
	owner := s.owner(fmt.Sprint("_XSETTINGS_S", s.conn.DefaultScreen))
	if owner == xproto.WindowNone {
		return nil
	}
	return parseXSettings(s.property(owner, "_XSETTINGS_SETTINGS")())
}

// parseXSettings reads the numbers and strings of the XSETTINGS format, as far as data is sound.
func parseXSettings(data []byte) map[string]string {
	const header, integer, text = 12, 0, 1
	settings := map[string]string{}
	if len(data) < header {
		return settings
	}
	order := choose[binary.ByteOrder](data[0] == 0, binary.LittleEndian, binary.BigEndian)
	for data = data[header:]; len(data) >= 4; {
		nameSize := int(order.Uint16(data[2:]))
		value := 4 + xgb.Pad(nameSize) + 4 // past the name and the serial number
		if len(data) < value+4 {
			break
		}
		name, first, end := string(data[4:4+nameSize]), order.Uint32(data[value:]), value+8 // a colour
		switch data[0] {
		case integer:
			settings[name], end = fmt.Sprint(int32(first)), value+4
		case text:
			if end = value + 4 + xgb.Pad(int(first)); end <= len(data) {
				settings[name] = string(data[value+4:][:first])
			}
		}
		data = data[min(end, len(data)):]
	}
	return settings
}

func (s *system) colorDepth() int { return int(s.screen.RootDepth) }

// unavailable knows a screen locker by its window over a whole monitor together with its hold on
// the keyboard, or by what the session's manager says.
func (s *system) unavailable() string {
	all, err := s.windows()
	if err != nil {
		return err.Error()
	}
	whole := monitorOf(s.monitors(), image.Rectangle{}).Bounds
	if i := slices.IndexFunc(all, func(w Window) bool { return w.Kind == Popup && whole.In(w.Bounds) }); i >= 0 && i < 2 && s.grabbed() {
		return "the screen is locked"
	}
	session := os.Getenv("XDG_SESSION_ID")
	if session == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	out, _ := exec.CommandContext(ctx, "loginctl", "show-session", "-p", "LockedHint", "-p", "Display", "--", session).Output()
	// A locked session may hold an Xvfb that works on.
	if lines := strings.Fields(string(out)); slices.Contains(lines, "LockedHint=yes") && slices.Contains(lines, "Display="+os.Getenv("DISPLAY")) {
		return "the screen is locked"
	}
	return ""
}
