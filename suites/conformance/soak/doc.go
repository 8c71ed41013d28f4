// Package soak keeps the reference receiver under signed traffic while it kills
// both replicas, Postgres and RabbitMQ at random moments. Then it counts rows:
// every payment must have had its effects, and had them once.
//
//	make soak
//	make soak ARGS='-kills=10 -restarts=1'
package soak
