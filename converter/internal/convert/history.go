package convert

import (
	"context"

	"github.com/kubeplain/kubeplain/converter/internal/project"
	"github.com/kubeplain/kubeplain/converter/internal/revision"
	"github.com/kubeplain/kubeplain/internal/lazy"
)

// A patch has the old and the new lines of a file together, so it is not HCL.
var (
	removedBlock = lazy.Regexp(`(?m)^[-+ ]removed\s*\{.*\n(?:[-+ ](?:[ \t}#].*)?\r?\n)*`)
	removedFrom  = lazy.Regexp(`\bfrom\s*=\s*([\w.-]+)`)
	destroysTrue = lazy.Regexp(`\bdestroy\s*=\s*true\b`)
)

// onceHandedOver returns the addresses that the removed blocks of a module's commits have left in the cluster.
func onceHandedOver(ctx context.Context, dir string) (addresses []string) {
	if project.WorkTree(dir) == "" {
		return nil
	}
	patches := revision.ChangesOf(ctx, dir, "removed", "*.tf", "*.tofu")
	for _, block := range removedBlock().FindAllString(patches, -1) {
		if from := removedFrom().FindStringSubmatch(block); from != nil && !destroysTrue().MatchString(block) {
			addresses = append(addresses, from[1])
		}
	}
	return addresses
}
