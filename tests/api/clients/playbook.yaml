- hosts: localhost
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  tasks:
    - openstack.cloud.stack: &stack
        name: words
        template: "{{ playbook_dir }}/words.yaml"
        tags: blue,green
        parameters: {word: one, loud: true}
      check_mode: true
      register: check
    - openstack.cloud.stack_info: {}
      register: after_check
    - openstack.cloud.stack: *stack
      register: create
    - openstack.cloud.stack:
        <<: *stack
        parameters: {word: two, copies: 1}
      register: update
    - openstack.cloud.stack_info: {name: words, status: UPDATE_COMPLETE}
      register: found
    - openstack.cloud.stack:
        <<: *stack
        parameters: {copies: 9}
      register: refused
      ignore_errors: true
    - openstack.cloud.stack: {name: words, state: absent}
      register: delete
    - openstack.cloud.stack: {name: words, state: absent}
      register: delete_again
    - ansible.builtin.copy:
        dest: "{{ results }}"
        content: "{{ [check, after_check, create, update, found, refused, delete, delete_again] | to_json }}"
