package cluster

import (
	"errors"
	"fmt"
)

// The reasons for which a server refuses. Test for them with [errors.Is].
var (
	ErrNotFound      = errors.New("not found")
	ErrAlreadyExists = errors.New("already exists")
	// ErrConflict is a server-side apply that changes another manager's field.
	ErrConflict = errors.New("conflict")
	// ErrInvalid is a patch or a selector that cannot be applied, or a change of what cannot change.
	ErrInvalid = errors.New("invalid")
	// ErrUnsupportedPatch is a strategic patch of a custom resource.
	ErrUnsupportedPatch = errors.New("unsupported patch type")
)

// ErrUnknown is the answer to a read of what every real cluster has, when the run did not make it and no cluster is
// given.
var ErrUnknown = errors.New("only the cluster knows")

// refusal is an error with one of the reasons.
type refusal struct {
	reason  error
	message string
}

func refuse(reason error, format string, args ...any) error {
	return &refusal{reason: reason, message: fmt.Sprintf(format, args...)}
}

func (r *refusal) Error() string { return r.message }

func (r *refusal) Unwrap() error { return r.reason }
