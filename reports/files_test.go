package reports

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAFullDiskLeavesNoHalfFile(t *testing.T) {
	dir := t.TempDir()
	err := replace(filepath.Join(dir, "report.json"), func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Repeat("half a report ", 1000))
		return errors.Join(err, syscall.ENOSPC)
	})
	if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), "report.json") {
		t.Errorf("the error should name the file and the cause: %v", err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
