package vault

import (
	"errors"
	"strings"
	"testing"
)

func TestDecrypt(t *testing.T) {
	const secret = "sixteen bytes!!\n"
	data, err := Encrypt(secret, "right", "salt", "prod")
	if err != nil || !strings.HasPrefix(data, "$ANSIBLE_VAULT;1.2;AES256;prod\n") {
		t.Fatalf("got %q, %v", data, err)
	}
	if got, err := Decrypt(data, []string{"wrong", "right"}); got != secret || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Decrypt(data, []string{"wrong"}); !errors.Is(err, ErrPassword) {
		t.Errorf("with a wrong password: %v", err)
	}
	if _, err := Decrypt(data[:60], []string{"right"}); !errors.Is(err, errDamaged) {
		t.Errorf("cut short: %v", err)
	}
}
