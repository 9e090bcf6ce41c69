// Signs with the key that each line of its input names, and prints OK or the error.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"mortise"
	"mortise/mortisev1"
)

func main() {
	hsm, refusal := mortise.New(mortise.Options{Timeout: 10 * time.Second, ReconnectTimeout: 300 * time.Millisecond})
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		err := refusal
		if err == nil {
			input := &mortisev1.SignRequest_Message{Message: []byte("m")}
			ctx, cancel := context.WithTimeout(context.Background(), 50*time.Second)
			_, err = hsm.Sign(ctx, &mortisev1.SignRequest{Key: mortise.Key(lines.Text()), Input: input})
			cancel()
		}
		var failure *mortise.Error
		if errors.As(err, &failure) {
			fmt.Println(failure.Reason, failure.Message)
		} else if err == nil {
			fmt.Println("OK")
		} else {
			panic(err)
		}
	}
}
