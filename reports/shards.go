package reports

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hookvet/hookvet/reports/internal/plain"
)

// A shard is number I of N, counting from 1. It is zero for a whole run.
type shard struct{ number, of int }

func shardOf(run Judged) shard {
	before, after, _ := strings.Cut(run.History.Run.Shard, "/")
	number, _ := strconv.Atoi(before)
	of, _ := strconv.Atoi(after)
	return shard{number, of}
}

// byConfig puts the shards of each config together and in order.
func byConfig(runs []Judged) [][]Judged {
	var groups [][]Judged
	index := map[[3]string]int{}
	for _, judged := range runs {
		run := judged.History.Run
		key := [3]string{run.Config, run.Provider, run.Flow}
		if i, seen := index[key]; seen && run.Shard != "" {
			groups[i] = append(groups[i], judged)
			continue
		}
		if run.Shard != "" {
			index[key] = len(groups)
		}
		groups = append(groups, []Judged{judged})
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b Judged) int { return cmp.Compare(shardOf(a).number, shardOf(b).number) })
	}
	return groups
}

// checkShards objects unless the shards add up to exactly one run.
func (c *config) checkShards(shards []Judged) {
	total := shardOf(shards[0]).of
	seen := map[int]bool{}
	for _, judged := range shards {
		run, s := judged.History.Run, shardOf(judged)
		switch {
		case s.of != total:
			c.problem(Inconclusive, "Shards %s and %s belong to different runs.", c.run.Shard, run.Shard)
			return
		case run.Catalog != c.run.Catalog:
			c.problem(Inconclusive, "Shards %s and %s played different catalogs.", c.run.Shard, run.Shard)
		case seen[s.number]:
			c.problem(Inconclusive, "Shard %s is here more than once.", run.Shard)
		}
		seen[s.number] = true
	}
	const named = 8
	var missing []string
	for number := 1; number <= total && len(missing) < named; number++ {
		if !seen[number] {
			missing = append(missing, strconv.Itoa(number)+"/"+strconv.Itoa(total))
		}
	}
	if len(missing) > 0 {
		c.problem(Inconclusive, "This report lacks %s: %s.", plain.Count(max(len(missing), total-len(seen)), "shard"), strings.Join(missing, ", "))
	}
}
