package yamlfile

import "strings"

// Suggest returns the known name that was most likely meant, or "" if none is
// near.
func Suggest(name string, known []string) string {
	const longestTypo = 64
	typed := Fold(name)
	if len(typed) > longestTypo {
		return ""
	}
	best, bestDistance := "", max(1, len(typed)/3)+1
	for _, candidate := range known {
		if d := distance([]rune(typed), []rune(Fold(candidate))); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	if best != "" {
		return best
	}
	// Next most likely is a longer or shorter form: order_id for order.
	for _, candidate := range known {
		folded := Fold(candidate)
		if min(len(typed), len(folded)) >= 3 && (strings.Contains(typed, folded) || strings.Contains(folded, typed)) {
			return candidate
		}
	}
	return ""
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			if i == 0 || j == 0 {
				rows[i][j] = i + j
				continue
			}
			replace := rows[i-1][j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			rows[i][j] = min(replace, rows[i-1][j]+1, rows[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				rows[i][j] = min(rows[i][j], rows[i-2][j-2]+1)
			}
		}
	}
	return rows[len(a)][len(b)]
}

// Choose returns the known name that a typed one stands for, compared as Fold
// does, or an error from Pos.Unknown.
func (p Pos) Choose(what, name string, known []string) (string, error) {
	for _, candidate := range known {
		if Fold(candidate) == Fold(name) {
			return candidate, nil
		}
	}
	return "", p.Unknown(what, name, known)
}
