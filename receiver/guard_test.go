package receiver

import (
	"strings"
	"testing"
)

func TestGuard(t *testing.T) {
	rulings := map[string]ruling{"=": repeated, "<": stale, "?": unclear, ">": advance}
	// A row is the state we are in; a column is the state that the news claims.
	for name, tc := range map[string]struct {
		ladder ladder
		table  string
	}{
		"payment": {paymentLadder, `
			           pending processing failed authorized canceled paid
			pending    =       >          >      >          >        >
			processing <       =          ?      >          >        >
			failed     <       ?          =      >          >        >
			authorized <       <          <      =          >        >
			canceled   <       <          <      <          =        >
			paid       <       <          <      <          <        =`},
		"message": {messageLadder, `
			          accepted sent failed delivered read
			accepted  =        >    >      >         >
			sent      <        =    >      >         >
			failed    <        <    =      >         >
			delivered <        <    <      =         >
			read      <        <    <      <         =`},
	} {
		rows := strings.Split(strings.TrimSpace(tc.table), "\n")
		claims := strings.Fields(rows[0])
		equal(t, name+" states", len(claims), len(tc.ladder))
		for _, row := range rows[1:] {
			cells := strings.Fields(row)
			for i, claim := range claims {
				equal(t, name+": "+cells[0]+" to "+claim, tc.ladder.guard(cells[0], claim), rulings[cells[i+1]])
			}
		}
	}
}
