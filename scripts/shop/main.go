// Command shop is the small web shop that cases/shop tests. Its one password is SHOP_PASSWORD.
//
//	shop [ADDRESS]
package main

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
)

//go:embed order.html
var pageSource string

var page = template.Must(template.New("order").Parse(pageSource))

type order struct {
	ID   int    `json:"id"`
	SKU  string `json:"sku"`
	Note string `json:"note"`
}

type shop struct {
	password, token string
	orders          map[string]*order
}

func reply(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

func (s *shop) signIn(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("password") != s.password {
		http.Error(w, "wrong password", http.StatusUnauthorized)
		return
	}
	reply(w, http.StatusOK, map[string]string{"token": s.token})
}

func (s *shop) api(w http.ResponseWriter, r *http.Request) {
	made := &order{}
	switch o := s.orders[r.PathValue("id")]; {
	case r.Header.Get("Authorization") != "Bearer "+s.token:
		http.Error(w, "sign in first", http.StatusUnauthorized)
	case o != nil:
		reply(w, http.StatusOK, o)
	case r.Method == http.MethodPost && json.NewDecoder(r.Body).Decode(made) == nil:
		made.ID = 1001 + len(s.orders)
		s.orders[strconv.Itoa(made.ID)] = made
		reply(w, http.StatusCreated, made)
	default:
		http.NotFound(w, r)
	}
}

func (s *shop) show(w http.ResponseWriter, r *http.Request) {
	o := s.orders[r.PathValue("id")]
	if o == nil {
		http.NotFound(w, r)
		return
	}
	if r.Method == http.MethodPost {
		o.Note = r.FormValue("note")
	}
	_ = page.Execute(w, o)
}

func main() {
	s := &shop{password: os.Getenv("SHOP_PASSWORD"), token: rand.Text(), orders: map[string]*order{}}
	if s.password == "" {
		log.Fatal("set SHOP_PASSWORD to a password of your choice")
	}
	listener, err := net.Listen("tcp", cmp.Or(append(os.Args[1:], "127.0.0.1:8642")...))
	if err != nil {
		log.Fatal(err)
	}
	var mu sync.Mutex
	for pattern, handle := range map[string]http.HandlerFunc{
		"POST /api/sign-in": s.signIn, "POST /api/orders": s.api, "GET /api/orders/{id}": s.api, "/orders/{id}": s.show,
	} {
		http.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			handle(w, r)
		})
	}
	fmt.Println("http://" + listener.Addr().String())
	log.Fatal(http.Serve(listener, nil))
}
