// A work-item reads its pixel before and after it writes it.
kernel void read_write_read(PROBE, read_write IMAGE image) {
  size_t i = get_global_id(0);
  if (i >= count) return;
  colors[count + i] = READ((image, INT_AT(i)));
  WRITE(image, INT_AT(i), colors[i]);
  atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
  colors[2 * count + i] = READ((image, INT_AT(i)));
}
