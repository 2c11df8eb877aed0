# One task with every lookup is Ansible's quickest way to render many templates.
- hosts: localhost
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ query('template', *templates) }}"
