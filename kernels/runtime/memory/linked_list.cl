typedef struct node {
  global struct node *next;
  global struct node *previous;
  uint value;
  uint sum;
} node;

// Follows the pointers that the host stored, and leaves a pointer back and a running sum in each node.
kernel void walk(global node *at) {
  global node *previous = 0;
  uint sum = 0;
  for (int count = 0; at != 0 && count < 64; count++) {
    sum += at->value;
    at->sum = sum;
    at->previous = previous;
    previous = at;
    at = at->next;
  }
}
