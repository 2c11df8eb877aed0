package tree

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

const lockRetry = 20 * time.Millisecond

// lock waits until no other run writes the folder. It locks the folder itself, which leaves no file to be committed.
// Windows can lock only a file.
func lock(ctx context.Context, dir string) (release func(), err error) {
	held := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		held = flock.New(filepath.Join(dir, ".kubeplain-lock"))
	}
	if _, err := held.TryLockContext(ctx, lockRetry); err != nil {
		return nil, err
	}
	return func() { _ = held.Unlock() }, nil // the system releases it when the process ends
}
