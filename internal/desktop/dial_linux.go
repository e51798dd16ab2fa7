package desktop

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jezek/xgb"
)

// dialPlain connects to the display without xgb, and returns an id that the connection may use.
func dialPlain() (conn net.Conn, id uint32, err error) {
	host, rest, _ := strings.Cut(os.Getenv("DISPLAY"), ":")
	display, _, _ := strings.Cut(rest, ".")
	if host == "" || host == "unix" {
		if conn, err = net.Dial("unix", "/tmp/.X11-unix/X"+display); err != nil {
			conn, err = net.Dial("unix", "@/tmp/.X11-unix/X"+display)
		}
	} else {
		const firstPort = 6000
		number, _ := strconv.Atoi(display)
		conn, err = net.Dial("tcp", net.JoinHostPort(host, strconv.Itoa(firstPort+number)))
	}
	if err != nil {
		return nil, 0, err
	}
	name, cookie := authority(display)
	hello := make([]byte, 12+xgb.Pad(len(name))+xgb.Pad(len(cookie)))
	hello[0], hello[2], hello[6], hello[8] = 'l', 11, byte(len(name)), byte(len(cookie))
	copy(hello[12:], name)
	copy(hello[12+xgb.Pad(len(name)):], cookie)
	head := make([]byte, 8)
	if _, err = conn.Write(hello); err == nil {
		_, err = io.ReadFull(conn, head)
	}
	setup := make([]byte, 4*int(xgb.Get16(head[6:])))
	if err == nil {
		_, err = io.ReadFull(conn, setup)
	}
	if err == nil && (head[0] != 1 || len(setup) < 8) {
		err = errors.New(strings.Trim(string(setup), "\x00\n"))
	}
	if err != nil {
		_ = conn.Close()
		return nil, 0, err
	}
	return conn, xgb.Get32(setup[4:]) | 1, nil
}

// authority returns this machine's cookie for a display, if the user has one.
func authority(display string) (name, cookie string) {
	const anyFamily = 0xffff
	home, _ := os.UserHomeDir()
	hostname, _ := os.Hostname()
	data, _ := os.ReadFile(cmp.Or(os.Getenv("XAUTHORITY"), filepath.Join(home, ".Xauthority")))
	for len(data) >= 2 {
		family := binary.BigEndian.Uint16(data)
		data = data[2:]
		var fields [4]string // address, display, name, cookie
		for i := range fields {
			if len(data) < 2 || len(data) < 2+int(binary.BigEndian.Uint16(data)) {
				return "", ""
			}
			end := 2 + int(binary.BigEndian.Uint16(data))
			fields[i], data = string(data[2:end]), data[end:]
		}
		if (family == anyFamily || fields[0] == hostname) && (fields[1] == "" || fields[1] == display) && fields[2] == "MIT-MAGIC-COOKIE-1" {
			return fields[2], fields[3]
		}
	}
	return "", ""
}
