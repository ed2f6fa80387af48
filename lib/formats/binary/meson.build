sources += files(
  'base64.c', 'binary.c', 'card.c', 'contents.c', 'fields.c', 'finger_layout.c', 'finger_record.c',
  'finger_view.c', 'markup.c', 'transaction.c', 'type9.c', 'view.c',
)
