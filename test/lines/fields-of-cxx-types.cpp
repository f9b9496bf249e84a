// Types come through new and containers. A base class adds nothing to a field's name.
// RUN: %detail_cxx -O1 %s -o %t && %profile %t && %expect %t.prof
#include <list>
#include <map>
#include <memory>
#include <vector>

struct Base {
  volatile long id = 1;
};

struct Body : Base {
  volatile float mass = 2, charge = 3;
};

struct Counted {
  volatile int uses = 0;
  ~Counted() { uses = -1; }
};

struct Owner {
  std::vector<volatile int *> parts = std::vector<volatile int *>(4);
};

int main() {
  std::vector<Body> bodies(3000); // EXPECT: type=Body field.id.reads=0 field.charge.reads=3000
  for (Body &body : bodies)
    body.mass = body.charge;

  auto *counted = new Counted[5]; // EXPECT: field.uses.writes=10 field.uses.reads=0
  delete[] counted;

  auto alone = std::make_unique<Body>();  // EXPECT: field.mass.reads=1 field.id.reads=0
  auto shared = std::make_shared<Body>(); // EXPECT: field.mass.reads=0 field.charge.reads=1
  std::list<Body> list;
  list.emplace_back(); // EXPECT: field.mass.reads=1 field.charge.reads=0
  std::map<long, Body> map;
  map[7].charge = 1; // EXPECT: field.second.id.reads=1 field.second.id.offset=8

  // A copy of the element allocates too, and that block is no Owner.
  std::vector<Owner> owners;
  owners.reserve(1);
  Owner model;
  owners.push_back(model); // EXPECT: contexts=1 type=absent

  return alone->mass + shared->charge + list.back().mass + (float)map[7].id == 8 ? 0 : 1;
}
