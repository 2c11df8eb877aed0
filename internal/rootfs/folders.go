package rootfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// maxOpenFolders stays well below the usual limit on open files.
const maxOpenFolders = 64

// openFolders keeps the folders of a root open that were used last. [os.Root] opens and closes each folder on the
// way to a file, which costs more than reading it.
type openFolders struct {
	root   *os.Root
	mutex  sync.Mutex
	byName map[string]*os.Root
}

// inFolder runs an operation on a name under the root. Where the folder cannot answer, as for a link that leads out
// of it or when it has been closed meanwhile, the root does.
func inFolder[T any](o *openFolders, name string, operation func(*os.Root, string) (T, error)) (result T, err error) {
	folder, err := o.open(filepath.Dir(name))
	if err == nil {
		result, err = operation(folder, filepath.Base(name))
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return result, err
	}
	return operation(o.root, name)
}

func (o *openFolders) open(name string) (*os.Root, error) {
	if name == "." {
		return o.root, nil
	}
	o.mutex.Lock()
	folder := o.byName[name]
	o.mutex.Unlock()
	if folder != nil {
		return folder, nil
	}
	parent, err := o.open(filepath.Dir(name))
	if err != nil {
		return nil, err
	}
	base := filepath.Base(name)
	info, err := parent.Lstat(base)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fs.ErrInvalid // links are left to the root, which counts them along the whole path
	}
	folder, err = parent.OpenRoot(base)
	if err != nil {
		return nil, err
	}
	o.keep(name, folder)
	return folder, nil
}

func (o *openFolders) keep(name string, folder *os.Root) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if len(o.byName) == maxOpenFolders {
		o.closeAll()
	}
	if other := o.byName[name]; other != nil {
		_ = other.Close() // nothing was written, so nothing is lost
	}
	o.byName[name] = folder
}

func (o *openFolders) closeAll() {
	for _, folder := range o.byName {
		_ = folder.Close() // nothing was written, so nothing is lost
	}
	clear(o.byName)
}

func (o *openFolders) close() error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.closeAll()
	return o.root.Close()
}
