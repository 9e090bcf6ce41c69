// The Go caller of `tools/bench service`: caller client|echo SOCKET SECONDS USER.
// It is built from within client/go, whose module it uses.
package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"sort"
	"strconv"
	"syscall"
	"time"

	"mortise"
	"mortise/mortisev1"
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func byClient(path string) func() {
	client, err := mortise.New(mortise.Options{Address: "unix:" + path})
	must(err)
	request := &mortisev1.SignRequest{
		Key:   mortise.Key("bench/0"),
		Input: &mortisev1.SignRequest_Digest{Digest: make([]byte, 32)},
	}
	return func() {
		_, err := client.Sign(context.Background(), request)
		must(err)
	}
}

func byEcho(path string) func() {
	const name, headerSize, payloadSize = "/mortise.v1.CryptoService/Sign", 16, 45
	connection, err := net.Dial("unix", path)
	must(err)
	reply := make([]byte, 4096)
	_, err = connection.Write([]byte("MORTISE\x01"))
	must(err)
	_, err = io.ReadFull(connection, reply[:8])
	must(err)
	frame := make([]byte, headerSize+len(name)+payloadSize)
	frame[3], frame[7], frame[8], frame[11] = payloadSize, 1, 1, byte(len(name))
	copy(frame[headerSize:], name)
	return func() {
		_, err := connection.Write(frame)
		must(err)
		size, err := connection.Read(reply)
		must(err)
		if size != headerSize+int(binary.BigEndian.Uint32(reply)) {
			log.Fatal("the echo was cut short")
		}
	}
}

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: caller client|echo SOCKET SECONDS USER")
	}
	length, err := time.ParseDuration(os.Args[3] + "s")
	must(err)
	user, err := strconv.Atoi(os.Args[4])
	must(err)
	if user != os.Geteuid() {
		must(syscall.Setgroups(nil))
		must(syscall.Setgid(user))
		must(syscall.Setuid(user))
	}
	connect := byClient
	if os.Args[1] == "echo" {
		connect = byEcho
	}
	call := connect(os.Args[2])
	var waits []float64
	for began := time.Now(); len(waits) == 0 || time.Since(began) < length; {
		start := time.Now()
		call()
		waits = append(waits, time.Since(start).Seconds()*1e6)
	}
	sort.Float64s(waits)
	fmt.Println(len(waits), 0, waits[len(waits)/2], waits[len(waits)*99/100])
}
